// The one state machine for a call's verdict and consent. It has no clock and does no I/O: gate.ts does both for it.
import type { Answer, JournalEvent } from '../../core/events.ts';
import type { SessionState } from '../../core/state.ts';
import { answerApproval } from '../../core/consent/approvals.ts';
import { isAsking, judge, settle, takeVerdict } from './check.ts';
import type { Check, GateState, Hook, ServerVerdict, Step } from './check.ts';
import { isDialogTool } from '../../core/consent/decisions.ts';
import { followEvent, retire } from './follow.ts';
import { advanceHook, beginHook, deadlineOf, stopWaiting } from './hooks.ts';

const QUEUED_REASON = 'An earlier question is still open, and this call waits behind it.';

/** What the server says of the check `id`. */
type ServerNews = { id: string } & (
  | ({ type: 'verdict' } & ServerVerdict)
  /** It shows a card, and holds the request until a person answers. */
  | { type: 'card'; reason: string }
  /** It holds the request behind the card of another check. */
  | { type: 'queued' }
  /** `isFinal` means that asking again will not help. */
  | { type: 'failure'; cause: string; isFinal: boolean }
);

export type GateInput =
  | ServerNews
  | { type: 'hook'; hook: Hook }
  /** A remote answer to a policy's question or to qwen's own. */
  | { type: 'answer'; id: string; answer: Answer }
  /** Whoever sent this hook no longer waits. */
  | { type: 'gone'; hook: Hook }
  | { type: 'journaled'; event: JournalEvent }
  | { type: 'time' };

/** A gate that goes on with the questions which the journal has open. */
export function openGate(session: SessionState, settings: Pick<GateState, 'mode' | 'canHookAsk' | 'firstHook'>) {
  const checks = session.asks.map(
    ({ check_id: id, phase, tool, input, agent_id, call_id, reason, on_server }): Check => {
      const isRaised = session.approvals.some(({ check_id }) => check_id === id);
      const raisedAt = isDialogTool(tool) && settings.firstHook === 'consent' ? 'consent' : 'run';
      return {
        id,
        subject: { phase, tool, input, agent_id },
        caller: agent_id ? 'agent' : 'main',
        startedAt: 0,
        callId: call_id,
        judgement: { verdict: 'ask', by: 'policy', reason },
        onServer: on_server,
        hasCard: true,
        repliedAt: isRaised ? [raisedAt] : [],
      };
    },
  );
  const unraised = settings.firstHook === 'run' ? checks.filter(({ repliedAt }) => repliedAt.length === 0) : [];
  const passed = unraised.map(({ subject, callId, judgement }) => ({ subject, callId, judgement }));
  const gate: GateState = { ...settings, checks, promptedAtSeq: session.seq, passed };
  const step: Step = { gate, session, effects: [] };
  for (const check of checks) {
    const { id, subject, onServer } = check;
    // The request that such a question held is sent to us again.
    if (subject.phase === 'prompt' && !onServer) withdraw(step, check);
    else if (gate.mode !== 'off') step.effects.push({ type: 'evaluate', id, subject });
  }
  return { gate, effects: step.effects };
}

function withdraw(step: Step, check: Check): void {
  if (!check.judgement) return stopWaiting(step, check);
  settle(step, check, { allowed: false, by: 'qwen' });
  retire(step, check);
}

/** Moves `gate` on by one input. The caller performs the effects, and sends `time` at `wakeAt`. */
export function stepGate(gate: GateState, session: SessionState, input: GateInput, now: number) {
  const step: Step = { gate, session, effects: [] };
  take(step, input);
  for (const check of gate.checks) advanceHook(step, check, now);
  const wakeAt = Math.min(...gate.checks.map((check) => deadlineOf(step, check) ?? Infinity));
  return { effects: step.effects, wakeAt };
}

function take(step: Step, input: GateInput): void {
  if (input.type === 'time') return;
  if (input.type === 'hook') return beginHook(step, input.hook);
  if (input.type === 'journaled') return followEvent(step, input.event);
  if (input.type === 'gone') {
    const waiting = step.gate.checks.find(({ hook }) => hook === input.hook);
    return waiting && withdraw(step, waiting);
  }
  const check = step.gate.checks.find(({ id }) => id === input.id);
  if (input.type !== 'answer') return check && takeNews(step, check, input);
  if (check && isAsking(check)) return settle(step, check, input.answer);
  const events = answerApproval(step.session, input.id, input.answer);
  if (events.length > 0) step.effects.push({ type: 'record', events });
}

function takeNews(step: Step, check: Check, news: ServerNews): void {
  if (news.type === 'verdict') return takeVerdict(step, check, news);
  if (news.type === 'card') check.hasCard = true;
  if (news.type === 'failure') check.lastFailure = news.cause;
  if (check.judgement) return;
  const isCall = check.subject.phase === 'tool_call';
  if (news.type === 'card') judge(step, check, { verdict: 'ask', by: 'policy', reason: news.reason });
  if (news.type === 'queued' && isCall) judge(step, check, { verdict: 'ask', by: 'policy', reason: QUEUED_REASON });
  // A hook of qwen's does not wait for a retry on a prompt or a result, since their request to the model does.
  const waitsOn = isCall ? news.type === 'failure' && !news.isFinal : check.hook?.request.isAhead;
  if (news.type === 'failure' && !waitsOn) stopWaiting(step, check);
}
