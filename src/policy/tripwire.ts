import { pollFor } from '../base/timing.ts';
import { readJournal } from '../bridge/journal.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { JournalEvent, SessionEvent } from '../core/events.ts';

/** qwen tells of a question and its answer on its stream, which is read after the call's result. */
const ANSWER_WITHIN_MS = 3000;

/** The call that an event shows to have run, by the main agent or a sub-agent. */
function ranCallOf(event: SessionEvent): { call_id: string; what: string } | undefined {
  if (event.type === 'tool_result' && event.ran) return { call_id: event.call_id, what: `a call of ${event.tool}` };
  if (event.type !== 'agent_step' || event.step.type !== 'tool_result' || !event.step.ran) return undefined;
  return { call_id: event.step.call_id, what: `a call of the sub-agent ${event.name}` };
}

/** By call id, the runs that may happen and whose result is still to come. Providers may repeat an id. */
class Allowances {
  private readonly runs = new Map<string, number>();
  /** The calls that wait for a person's yes. */
  readonly asked = new Set<string>();

  see(event: SessionEvent): void {
    if (event.type === 'call_asked') this.asked.add(event.call_id);
    const isAnswer = event.type === 'approval_settled' && event.by !== 'qwen' && this.asked.delete(event.call_id);
    if (event.type === 'call_cleared' || (isAnswer && event.allowed))
      this.runs.set(event.call_id, (this.runs.get(event.call_id) ?? 0) + 1);
  }

  useUp(callId: string): boolean {
    const left = this.runs.get(callId) ?? 0;
    if (left > 1) this.runs.set(callId, left - 1);
    else this.runs.delete(callId);
    return left > 0;
  }
}

/** For the ways past our hooks that nobody knows of: notices a call that ran although nobody let it. */
export class Tripwire {
  private readonly allowances = new Allowances();

  /** `onTrip` gets the reason, in words for a person. `catchUp` resolves once the journal has all that qwen wrote. */
  constructor(
    private readonly ledger: Ledger,
    private readonly onTrip: (reason: string) => void,
    private readonly catchUp: () => Promise<void>,
  ) {
    ledger.on('recorded', (events) => events.forEach((event) => void this.see(event)));
  }

  /** For an event that could not be journaled. */
  note(event: SessionEvent): void {
    this.allowances.see(event);
  }

  private async see(event: JournalEvent): Promise<void> {
    this.allowances.see(event);
    const call = ranCallOf(event);
    if (!call || this.allowances.useUp(call.call_id) || this.isCoveredInJournal(call.call_id, event)) return;
    if (this.allowances.asked.has(call.call_id) && (await this.isApproved(call.call_id))) return;
    this.onTrip(`qwen was ended because it ran ${call.what} that the policy had not allowed.`);
  }

  /** A yes at the terminal leaves no trace once qwen's stream is lost. */
  private async isApproved(callId: string): Promise<boolean> {
    const isAnswered = async () => {
      await this.catchUp();
      return !this.allowances.asked.has(callId) || this.ledger.state.streamLost;
    };
    await Promise.resolve();
    await pollFor(isAnswered, { timeoutMs: ANSWER_WITHIN_MS, everyMs: 100 });
    return this.allowances.useUp(callId) || (this.ledger.state.streamLost && this.allowances.asked.delete(callId));
  }

  /** An earlier daemon may have allowed the call. One from before the launch is plain qwen's, and not ours to judge. */
  private isCoveredInJournal(callId: string, result: JournalEvent): boolean {
    let [earlier, launchedAt] = [new Allowances(), ''];
    for (const { events } of readJournal(this.ledger.bridge.journal)) {
      for (const event of events.filter(({ seq }) => seq < result.seq)) {
        if (event.type === 'launch') [earlier, launchedAt] = [new Allowances(), event.at];
        earlier.see(event);
        if (ranCallOf(event)?.call_id === callId && event.at >= launchedAt) earlier.useUp(callId);
      }
    }
    if (earlier.asked.has(callId)) this.allowances.asked.add(callId);
    return earlier.useUp(callId) || result.at < launchedAt;
  }
}
