import { readJournal } from '../../bridge/journal.ts';
import type { JournalEvent } from '../../core/events.ts';
import { MAX_EVENTS_PER_POST } from '../../wire/api.ts';

/** What the events before a call's result say of that call. `decided_by` is a decider, or `grant`. */
export interface CallNote {
  decided_by?: string;
  is_refused?: boolean;
  /** From when the call was free to run. */
  duration_ms?: number;
}

type OpenCall = Omit<CallNote, 'duration_ms'> & { startedAt: number };

/** Room for all that one post can hold, so that a post that is tried again says the same. */
const KEPT = MAX_EVENTS_PER_POST * 2;

function keep<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
  map.set(key, value);
  for (const oldest of map.keys()) if (map.size > KEPT) map.delete(oldest);
}

/** Follows the journal in order, to tell with each result who decided on its call and how long it ran. */
export class CallNotes {
  private readonly open = new Map<string, OpenCall>();
  private readonly bySeq = new Map<number, CallNote>();
  /** The hook before qwen's dialog has no call id, so a denial there is known by its tool. */
  private denials: { tool: string; by: string }[] = [];
  private seq = 0;
  private hasLookedBack = false;

  constructor(private readonly journal: string) {}

  /** Call for every event, in order. One may come again. Only a result has a note. */
  noteOn(event: JournalEvent): CallNote | undefined {
    if (event.seq > this.seq) {
      const callId = resultIn(event)?.call_id;
      if (callId !== undefined && !this.open.has(callId) && !this.hasLookedBack) this.lookBack(event.seq);
      this.take(event);
    }
    return this.bySeq.get(event.seq);
  }

  /** For a call that began before this process did. */
  private lookBack(seq: number): void {
    this.hasLookedBack = true;
    for (const { events } of readJournal(this.journal))
      for (const event of events) {
        if (event.seq >= seq) return;
        this.take(event);
      }
  }

  private take(event: JournalEvent): void {
    this.seq = event.seq;
    const at = Date.parse(event.at);
    const step = event.type === 'agent_step' ? event.step : event;
    const note = (id: string, fields: Partial<OpenCall> = {}) => {
      const known = this.open.get(id);
      keep(this.open, id, { ...known, ...fields, startedAt: Math.max(at, known?.startedAt ?? 0) });
    };
    const isGranted = (id: string) => this.open.get(id)?.decided_by === 'grant';
    if (step.type === 'tool_call' || step.type === 'call_cleared') note(step.call_id);
    else if (step.type === 'grant_used') note(step.call_id, { decided_by: 'grant' });
    else if (step.type === 'approval_settled' && step.by !== 'qwen' && !(step.allowed && isGranted(step.call_id)))
      note(step.call_id, { decided_by: step.by, is_refused: !step.allowed });
    else if (step.type === 'policy_verdict' && step.phase === 'tool_call' && isDecision(step)) {
      if (step.call_id) note(step.call_id, { decided_by: step.by, is_refused: step.verdict === 'deny' });
      else if (step.verdict === 'deny') this.denials.push(step);
    } else if (step.type === 'turn_start') this.denials = [];
    else if (step.type === 'tool_result') keep(this.bySeq, event.seq, this.close(step, at));
  }

  private close(result: { call_id: string; tool?: string; status?: string; ran?: true }, at: number): CallNote {
    const { startedAt = at, ...decision } = this.open.get(result.call_id) ?? {};
    this.open.delete(result.call_id);
    if (result.ran) return { ...decision, duration_ms: Math.max(0, at - startedAt) };
    const mayBeDenied = !('decided_by' in decision) && result.status !== 'cancelled';
    const denial = this.denials.find(({ tool }) => mayBeDenied && tool === result.tool);
    this.denials = this.denials.filter((other) => other !== denial);
    return denial ? { decided_by: denial.by, is_refused: true } : decision;
  }
}

function resultIn(event: JournalEvent) {
  const step = event.type === 'agent_step' ? event.step : event;
  return step.type === 'tool_result' ? step : undefined;
}

/** A policy's allow is no decision to run the call, and qwen's withdrawal of a question is nobody's. */
const isDecision = ({ verdict, by }: { verdict: string; by: string }) =>
  by !== 'qwen' && (verdict === 'deny' || (verdict === 'allow' && by !== 'policy'));
