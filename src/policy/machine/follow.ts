import type { EventOf, JournalEvent } from '../../core/events.ts';
import { answerApproval } from '../../core/consent/approvals.ts';
import { forget, isAsking, isFinal, settle, type Check, type Step } from './check.ts';
import { isSameCall } from '../../core/consent/decisions.ts';
import { forgetPassed } from './passed.ts';

/** Keeps the checks in step with an event that the journal has taken. */
export function followEvent(step: Step, event: JournalEvent): void {
  if (event.type === 'approval_asked') passOnEarlyAnswer(step, event);
  if (event.type === 'approval_settled') closeWith(step, event);
  const result = event.type === 'agent_step' ? event.step : event;
  if (result.type === 'tool_result') closeCall(step, result, Date.parse(event.at));
  if (event.type !== 'turn_end' && event.type !== 'session_end') return;
  // A turn's end can be journaled late, when the next one's hooks have come already.
  const outlivesTurn = ({ caller, subject, startedAt, hook }: Check) =>
    hook?.request.isOutgoing ||
    startedAt > Date.parse(event.at) ||
    subject.phase === 'tool_result' ||
    (subject.phase === 'tool_call' && caller === 'background');
  for (const check of step.gate.checks) {
    if (event.type === 'turn_end' && outlivesTurn(check)) continue;
    settle(step, check, { allowed: false, by: 'qwen' });
    retire(step, check);
  }
}

/** Another hook or one of qwen's rules can refuse a call before its question is put. */
function closeCall(step: Step, { call_id, ran }: { call_id: string; ran?: boolean }, at: number): void {
  forgetPassed(step.gate, call_id);
  // A provider may repeat an id, and an earlier call's result can be journaled late.
  const check = step.gate.checks.find(({ callId, startedAt }) => callId === call_id && startedAt <= at);
  if (!check || ran || check.hook || step.session.approvals.some(({ check_id }) => check_id === check.id)) return;
  settle(step, check, { allowed: false, by: 'qwen' });
  forget(step, check);
}

/** A hook that still waits gets its reply from the check first. */
export function retire(step: Step, check: Check): void {
  if (!check.hook) forget(step, check);
}

/** A person may answer the server's card after our hook said "ask" and before qwen raises its request. */
function passOnEarlyAnswer(step: Step, { approval_id, call_id, tool }: EventOf<'approval_asked'>): void {
  const check = step.gate.checks.find(({ callId, repliedAt }) => callId === call_id && repliedAt.includes('run'));
  if (!check?.judgement || isAsking(check)) return;
  const { verdict, by, objection: reason } = check.judgement;
  retire(step, check);
  // Leave to ask a question is not yet an answer to it.
  if (verdict === 'allow' && tool === 'ask_user_question') return;
  const events = answerApproval(step.session, approval_id, { allowed: verdict === 'allow', by, reason });
  step.effects.push({ type: 'record', events });
}

function closeWith(step: Step, settled: EventOf<'approval_settled'>): void {
  const { checks } = step.gate;
  const asked = checks.find(({ id }) => id === settled.check_id);
  if (asked) settle(step, asked, settled);
  const isItsOwn = (check: Check) =>
    check.subject.phase === 'tool_call' && check.repliedAt.length > 0 && isSameCall(check.subject, settled);
  const check = asked ?? checks.find((kept) => isFinal(kept) && isItsOwn(kept));
  // A declined call never reaches its second hook, and its verdict must not serve another.
  if (check && (!settled.allowed || check.repliedAt.includes('run'))) retire(step, check);
}
