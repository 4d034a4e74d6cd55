import { messageOf } from '../base/failure.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { CommandResult, Issued, IssuedCommand } from '../core/commands.ts';
import { inFlight, waitingFromWeb, withdraw, withdrawStopped } from '../core/queue/queue.ts';
import type { QwenSide } from './qwen-side.ts';
import type { Rest } from './rest.ts';
import type { AnswerCommands } from './steering/answer-commands.ts';
import { QueueCommands } from './steering/queue-commands.ts';
import type { Switches } from './steering/switches.ts';

const NOT_STOPPED = { type: 'notice', code: 'not_stopped', title: 'Not stopped yet' } as const;

/** Performs the commands of the web and of scripts alike. */
export class SessionCommands {
  private readonly queue: QueueCommands;
  private readonly toldRefusals = new Set<string>();

  constructor(
    private readonly ledger: Ledger,
    private readonly qwen: QwenSide,
    readonly answers: AnswerCommands,
    private readonly switches: Switches,
    private readonly rest: Rest,
  ) {
    this.queue = new QueueCommands(ledger, qwen.dialect.joinsTurn);
  }

  /** Resolves once a message or an answer is on disk, an interrupted turn is over, or qwen is told to end. */
  async perform(command: IssuedCommand): Promise<CommandResult> {
    switch (command.type) {
      case 'send':
        return this.queue.send(command);
      case 'hasten':
        return this.queue.hasten(command);
      case 'cancel':
        return this.queue.cancel(command);
      case 'answer':
        return this.answers.answer(command);
      case 'revoke':
        return this.answers.revoke(command);
      case 'interrupt':
        return { done: await this.interrupt(command) };
      case 'mode':
        return this.switches.setMode(command.mode);
      case 'model':
        return this.switches.setModel(command.model);
      case 'refused':
        return this.tellOfRefusal(command.name);
      case 'leave':
        return { done: await this.leave(command) };
      case 'stop':
        await this.qwen.process.stop(command.reason);
        return { done: true };
    }
  }

  private async leave({ input_id = '', origin }: Issued<'leave'>): Promise<boolean> {
    if (await this.rest.leave(input_id)) return true;
    this.queue.cancel({ type: 'cancel', input_id, origin });
    const { state } = this.ledger;
    const isOwn = state.turn ? state.turn.senders?.join() === input_id : inFlight(state)?.input_id === input_id;
    // The Stop holds without its sender.
    if (isOwn) this.interrupt({ type: 'interrupt', origin }).catch(() => {});
    return false;
  }

  /** A loop may try for ever, so each command is told once in a turn. */
  private tellOfRefusal(name: string): CommandResult {
    const { turn, lastTurn } = this.ledger.state;
    const attempt = `${(turn ?? lastTurn)?.id} ${name}`;
    if (this.toldRefusals.has(attempt)) return { done: true };
    const title = `The model may not run omni-qwen ${name}`;
    const text = 'A command that it started tried to, and was refused.';
    this.ledger.record([{ type: 'notice', code: 'steering_refused', title, text }]);
    this.toldRefusals.add(attempt);
    return { done: true };
  }

  private async interrupt({ origin: by }: Issued<'interrupt'>): Promise<boolean> {
    const hasSkipped = this.qwen.setup.skip();
    if (by === 'web') this.withdrawWebMessages();
    else if (this.withdrawFirstMessage()) return true;
    if (hasSkipped && !this.ledger.state.turn) return true;
    try {
      return await this.qwen.interrupter.interrupt(() => this.ledger.record([{ type: 'interrupt', by }]));
    } catch (error) {
      // The web's Stop has no reply that could carry this.
      if (by === 'web') this.ledger.record([{ ...NOT_STOPPED, text: messageOf(error) }]);
      throw error;
    }
  }

  /** While qwen starts, the turn to stop is that of the message which it will get first. */
  private withdrawFirstMessage(): boolean {
    const { turn, queue, lastTurn, readyAt, ready } = this.ledger.state;
    const [first] = queue;
    const isStarting = !ready || (lastTurn?.at ?? 0) < readyAt;
    if (turn || !first || first.submitted || !isStarting) return false;
    this.ledger.record([withdraw(first, 'It was stopped while qwen was starting.', 'cancelled')]);
    return true;
  }

  /** The web's page hides its waiting messages at a Stop, so they must not run afterwards. */
  private withdrawWebMessages(): void {
    const { state } = this.ledger;
    // Otherwise they are withdrawn at the turn's end, so that their notices follow the stopped reply.
    if (!state.turn) this.ledger.record(waitingFromWeb(state).map(withdrawStopped));
  }
}
