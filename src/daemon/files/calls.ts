import type { JournalEvent } from '../../core/events.ts';
import type { Records, WritingCall } from '../../workspace/turns/records.ts';

/** Of earlier stretches, so many stay for the sessions that share the folder. */
const KEPT_CALLS = 200;
/** qwen runs a call at a person's yes, which the journal can learn of this much later. */
const ANSWER_LAG_MS = 2000;

/** When each of the session's writing calls ran. */
export class WritingCalls {
  private calls: WritingCall[];

  constructor(private readonly records: Records) {
    this.calls = records.calls.read()?.calls ?? [];
  }

  add(call: WritingCall): void {
    if (!this.openWith(call.id)) this.calls.push(call);
  }

  /** Narrows a call's time by its consent and its result. Returns whether the event is about a call that is known. */
  follow(event: JournalEvent): boolean {
    const step = event.type === 'agent_step' ? event.step : event;
    if (step.type !== 'approval_settled' && step.type !== 'tool_result') return false;
    const [call, at] = [this.openWith(step.call_id), Date.parse(event.at)];
    if (!call) return false;
    if (step.type === 'tool_result') call.to = step.status === 'cancelled' ? Date.now() : at;
    else if (step.allowed) call.from = Math.max(call.from, at - ANSWER_LAG_MS);
    else this.calls = this.calls.filter((other) => other !== call);
    return true;
  }

  has(id: string): boolean {
    return this.calls.some((call) => call.id === id);
  }

  get open(): WritingCall[] {
    return this.calls.filter(({ to }) => to === undefined);
  }

  since(time: number): WritingCall[] {
    return this.calls.filter(({ to = Infinity }) => to >= time);
  }

  /** At a stretch's end. What a command left running is no part of later ones, and only the `lasting` calls go on. */
  end(since: number, lasting: WritingCall[]): void {
    for (const call of this.since(since))
      if (!lasting.includes(call) && (call.lingers || !call.to))
        Object.assign(call, { to: Date.now(), lingers: false });
    this.calls = this.calls.slice(-KEPT_CALLS);
  }

  save(): void {
    this.records.calls.write({ version: 1, calls: this.calls });
  }

  private openWith(id: string | undefined): WritingCall | undefined {
    return id === undefined ? undefined : this.open.find((call) => call.id === id);
  }
}
