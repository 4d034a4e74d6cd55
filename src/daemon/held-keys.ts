import { Job } from '../base/timing.ts';
import type { Gate } from '../policy/gate.ts';
import type { Tmux } from '../tmux/tmux.ts';

const KEYS = { yes: 'F8', no: 'F9' };
const LOOK_EVERY_MS = 150;

export const HELD_KEYS_HINT = `${KEYS.yes} allows, ${KEYS.no} declines`;

/**
 * Lets a person at the terminal answer a question for which qwen shows no dialog. The two keys are tmux's only
 * while one is open, and name that one. Returns what to call when the questions may have changed.
 */
export function followHeldKeys(gate: Gate, tmux: Tmux, problem: (error: unknown) => void): () => void {
  let boundTo: string | undefined;
  const job: Job = new Job(async () => {
    const id = gate.held?.id;
    if (id !== boundTo) {
      for (const [answer, key] of Object.entries(KEYS))
        await tmux.run(id ? ['bind', '-n', key, 'set', '-g', '@answer', `${id} ${answer}`] : ['unbind', '-n', key]);
      boundTo = id;
    }
    if (!id) return;
    const [answered, answer] = (await tmux.run(['show', '-gqv', '@answer'])).trim().split(' ');
    if (answered === id) gate.answer(id, { allowed: answer === 'yes', by: 'terminal' });
    job.wakeIn(LOOK_EVERY_MS);
  }, problem);
  return job.wake;
}
