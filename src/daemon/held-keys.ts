import { Job } from '../base/timing.ts';
import type { Gate } from '../policy/gate.ts';
import type { Tmux } from '../tmux/tmux.ts';

const KEYS = { yes: 'F8', no: 'F9' };
const LOOK_EVERY_MS = 150;

export const HELD_KEYS_HINT = `${KEYS.yes} allows, ${KEYS.no} declines`;

/**
 * Lets a person at the terminal answer a question for which qwen shows no dialog. The two keys are tmux's only
 * while one is open, and name that one. Returns a function that binds them for the question that is open now.
 */
export function heldKeys(gate: Gate, tmux: Tmux, problem: (error: unknown) => void): () => Promise<void> {
  let boundTo: string | undefined;
  const listening: Job = new Job(async () => {
    if (!boundTo) return;
    const [answered, answer] = (await tmux.run(['show', '-gqv', '@answer'])).trim().split(' ');
    if (answered && answered === gate.held?.id) gate.answer(answered, { allowed: answer === 'yes', by: 'terminal' });
    listening.wakeIn(LOOK_EVERY_MS);
  }, problem);
  return async () => {
    const id = gate.held?.id;
    if (id === boundTo) return;
    for (const [answer, key] of Object.entries(KEYS))
      await tmux.run(id ? ['bind', '-n', key, 'set', '-g', '@answer', `${id} ${answer}`] : ['unbind', '-n', key]);
    boundTo = id;
    listening.wake();
  };
}
