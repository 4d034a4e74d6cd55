import type { Ledger } from '../bridge/ledger.ts';
import { mayJoin, waitingToJoin } from '../core/queue/joining.ts';
import { withdraw } from '../core/queue/queue.ts';
import type { QueuedInput } from '../core/state.ts';
import type { Gate } from './gate.ts';

/**
 * Has the policy judge each message that is to join the running turn. qwen's own prompt hook comes too late:
 * a denial there would end the turn, and drop the results of its last step.
 */
export function judgeJoiningPrompts(ledger: Ledger, gate: Gate, problem: (error: unknown) => void): void {
  const { state } = ledger;
  const judging = new WeakSet<QueuedInput>();

  async function judge(input: QueuedInput): Promise<void> {
    const { turn } = state;
    const subject = { phase: 'prompt', tool: 'prompt', input: { text: input.text } } as const;
    const decision = await gate.decide({
      moment: 'prompt',
      subject,
      caller: 'background',
      isAhead: true,
      startedAt: Date.now(),
    });
    judging.delete(input);
    // A turn's end closes its questions. The message then starts a turn, and is judged like any other.
    if (state.turn !== turn || !waitingToJoin(state).includes(input)) return;
    const { input_id } = input;
    ledger.record([
      decision.action === 'deny' ? withdraw(input, decision.reason, 'denied') : { type: 'input_cleared', input_id },
    ]);
  }

  function judgeNew(): void {
    for (const input of waitingToJoin(state).filter((one) => !mayJoin(one) && !judging.has(one))) {
      judging.add(input);
      judge(input).catch(problem);
    }
  }
  ledger.on('recorded', judgeNew);
  judgeNew();
}
