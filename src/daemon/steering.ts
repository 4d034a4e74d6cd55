import type { Ledger } from '../bridge/ledger.ts';
import { answerApproval } from '../session/approvals.ts';
import type { Answer, EndReason } from '../session/events.ts';
import { enqueue, refusalOf, withdraw } from '../session/queue.ts';
import type { QueuedInput } from '../session/state.ts';
import type { Gate } from './gate/gate.ts';
import type { Log } from './log.ts';
import type { QwenSide } from './qwen-side.ts';

/** What the web and scripts can do to a session. */
export class Steering {
  constructor(
    private readonly ledger: Ledger,
    private readonly qwen: QwenSide,
    private readonly gate: Gate,
    private readonly log: Log,
  ) {}

  /** Returns why the message was refused, if it was. Otherwise it is on disk. */
  send(input: Omit<QueuedInput, 'submitted'>): string | undefined {
    const { state } = this.ledger;
    const refusal = state.end ? 'The session has ended.' : refusalOf(input.text, state.queue.length);
    if (refusal) return refusal;
    this.ledger.record(enqueue(state, input));
    this.ledger.flush();
    return undefined;
  }

  /** Returns whether this answer came first. */
  answer(approvalId: string, answer: Answer): boolean {
    if (this.gate.answer(approvalId, answer)) return true;
    const events = answerApproval(this.ledger.state, approvalId, answer);
    this.ledger.record(events);
    return events.length > 0;
  }

  /** The web's page hides its waiting messages at a Stop, so they must not run afterwards. */
  withdrawWebMessages(): void {
    const waiting = this.ledger.state.queue.filter(({ origin, submitted }) => origin === 'web' && !submitted);
    this.ledger.record(waiting.map((input) => withdraw(input, 'Stop was pressed while it waited.')));
  }

  /** Resolves once the turn is over, to whether there was one. */
  async interrupt(by: 'web' | 'script'): Promise<boolean> {
    try {
      return await this.qwen.interrupter.interrupt(() => this.ledger.record([{ type: 'interrupt', by }]));
    } catch (error) {
      this.log.problem('interrupting', error);
      return false;
    }
  }

  stop(reason: EndReason): void {
    this.qwen.process.stop(reason).catch((error: unknown) => this.log.problem('stopping', error));
  }
}
