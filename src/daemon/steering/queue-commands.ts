import type { Ledger } from '../../bridge/ledger.ts';
import type { CommandResult, Issued } from '../../core/commands.ts';
import { enqueue, isCommand, refusalOf, withdraw } from '../../core/queue/queue.ts';

const TOO_OLD = 'This qwen could lose a message in mid-turn, so the message waits for the turn to end.';
const IS_COMMAND = 'A slash command cannot join a turn, so it waits for the turn to end.';

/** From the request to stop on, a message would not run, and so none is accepted. */
export const isEnding = ({ state, bridge }: Ledger) => state.end !== null || bridge.isAskedToStop;

/** Performs the commands on waiting messages. Each returns once its effect is on disk. */
export class QueueCommands {
  constructor(
    private readonly ledger: Ledger,
    private readonly canJoin: boolean,
  ) {}

  send({ input_id, text, written, origin, delivery }: Issued<'send'>): CommandResult {
    const { state } = this.ledger;
    const refusal = isEnding(this.ledger) ? 'The session has ended.' : refusalOf(text, state.queue.length);
    if (refusal) return { done: false, refusal };
    const obstacle = delivery === 'now' ? this.obstacleFor(text) : undefined;
    const joins = delivery === 'now' && !obstacle;
    this.ledger.record(enqueue(state, { input_id, text, origin, written, ...(joins && { delivery }) }));
    this.ledger.flush();
    return { done: true, note: state.turn ? obstacle : undefined };
  }

  hasten({ input_id }: Issued<'hasten'>): CommandResult {
    const input = this.waiting(input_id);
    if (!input) return { done: false };
    const note = this.obstacleFor(input.text);
    if (!note && input.delivery !== 'now') this.ledger.record([{ type: 'input_hastened', input_id }]);
    this.ledger.flush();
    return { done: true, note };
  }

  cancel({ input_id }: Issued<'cancel'>): CommandResult {
    const input = this.waiting(input_id);
    if (!input) return { done: false };
    this.ledger.record([withdraw(input, 'It was taken back while it waited.', 'cancelled')]);
    this.ledger.flush();
    return { done: true, text: input.written?.text ?? input.text };
  }

  /** What qwen has been handed may still run, so it counts as sent. */
  private waiting(id: string) {
    return this.ledger.state.queue.find(({ input_id, submitted }) => input_id === id && !submitted);
  }

  private obstacleFor(text: string): string | undefined {
    if (!this.canJoin) return TOO_OLD;
    return isCommand(text) ? IS_COMMAND : undefined;
  }
}
