import type { SessionEvent } from '../../core/events.ts';
import { isJudgedAhead } from '../../core/queue/joining.ts';
import type { OpenApproval } from '../../core/state.ts';
import { agentApproval, settleApproval } from '../../core/consent/approvals.ts';
import { forget, giveUp, isAsking, judge, settle, type Check, type Hook, type Passed, type Step } from './check.ts';
import {
  decideCall,
  denial,
  isDialogTool,
  isSameCall,
  isSameSubject,
  opensDialog,
  PASS,
  UNJUDGED,
} from '../../core/consent/decisions.ts';
import type { Decision, GateRequest, Judgement } from '../../core/consent/decisions.ts';
import { withGrant } from './grants.ts';
import { forgetPassed, notePassed, takePassed } from './passed.ts';

const STOPPED: Decision = { action: 'deny', reason: 'The user stopped this turn.' };

/** Answers a hook that needs no verdict, or makes it wait on a check. Each call is evaluated once, at its first hook. */
export function beginHook(step: Step, hook: Hook): void {
  const { gate, session } = step;
  const { moment, subject, caller, callId, isAhead, isRewritten, question, result } = hook.request;
  if (moment === 'prompt' && !isAhead) gate.promptedAtSeq = session.seq;
  // At a sub-agent's dialog, a Stop's first key only declines that call. No other may start before its next key.
  const isStopping = (session.turn?.stop?.seq ?? 0) > gate.promptedAtSeq;
  if (isStopping && moment !== 'result' && caller !== 'background') return reply(step, hook, STOPPED);
  if (moment === 'result') forgetPassed(gate, callId);
  if (isRewritten) withdrawOriginal(step, callId);
  const judged = moment === 'consent' && gate.firstHook === 'run' && takePassed(gate, subject);
  if (judged) return consentAfterRun(step, hook, judged);
  if ((gate.mode === 'off' && !question) || isJudgedAlready(step, hook)) return reply(step, hook, PASS);
  if (moment === 'result' && result === undefined) return reply(step, hook, UNJUDGED);

  const check = keptCheck(step, hook) ?? newCheck(step, hook);
  Object.assign(check, { hook, callId, caller });
  // The person has just answered the tool's own dialog, and with it the policy's question.
  if (moment === 'run' && check.repliedAt.includes('consent') && isDialogTool(subject.tool))
    settle(step, check, { allowed: true, by: 'terminal' });
}

/** The call that the model gave will not run, so nobody need answer a question on it. */
function withdrawOriginal(step: Step, callId: string | undefined): void {
  forgetPassed(step.gate, callId);
  for (const check of step.gate.checks.filter((one) => callId && one.callId === callId && !one.hook)) {
    settle(step, check, { allowed: false, by: 'qwen' });
    forget(step, check);
  }
}

/** The policy has had its say. qwen puts an open question now, which no grant answers, and a person's yes is consent. */
function consentAfterRun(step: Step, hook: Hook, { subject, callId, judgement }: Passed): void {
  const isAsked = judgement?.verdict === 'ask';
  const decision = judgement && !isAsked ? decideCall('consent', subject, judgement) : PASS;
  reply(step, hook, decision, { request: { ...hook.request, callId, ...(isAsked && { cover: undefined }) } });
}

/** The server has judged the messages that it sent us itself, and one that joins a turn was judged before that. */
function isJudgedAlready({ session }: Step, { request: { moment, subject, turnAt, isAhead } }: Hook): boolean {
  if (turnAt !== undefined) return session.turn?.fromWeb === true && session.turn.at >= turnAt;
  return moment === 'prompt' && !isAhead && isJudgedAhead(session, String(subject.input.text));
}

/** The hook before qwen's own prompt has no call id, so a kept verdict is matched by name and input, in order. */
function keptCheck({ gate }: Step, { request: { moment, subject } }: Hook): Check | undefined {
  const isUnused = ({ hook, repliedAt }: Check) => !hook && !repliedAt.some((at) => at === 'run' || at === moment);
  return gate.checks.find((check) => isUnused(check) && isSameSubject(check.subject, subject));
}

function newCheck(step: Step, { id, request: { subject, caller, callId, result, startedAt, question } }: Hook): Check {
  const check: Check = {
    id,
    subject,
    caller,
    callId,
    question,
    startedAt,
    onServer: true,
    hasCard: false,
    repliedAt: [],
  };
  step.gate.checks.push(check);
  if (question && (step.gate.mode === 'off' || subject.phase === 'prompt'))
    judge(step, check, { verdict: 'ask', by: 'policy', reason: question }, false);
  else step.effects.push({ type: 'evaluate', id, subject, result });
  return check;
}

/** Only a call of the main agent or of one in the foreground can have qwen put its question, at `run`. */
function mustSettleInHook({ gate }: Step, { subject, caller, hook }: Check): boolean {
  if (subject.phase !== 'tool_call') return subject.phase === 'prompt';
  const isPastRun = gate.firstHook === 'run' && hook?.request.moment === 'consent';
  return caller === 'background' || !gate.canHookAsk || isPastRun;
}

/** When the check's hook is answered at the latest, as things stand. Undefined if none waits. */
export function deadlineOf(step: Step, check: Check): number | undefined {
  const { hook } = check;
  if (!hook || !check.judgement) return hook?.verdictBy;
  const canBeAnswered = check.onServer || hook.request.isOutgoing;
  const isHeld = isAsking(check) && mustSettleInHook(step, check) && canBeAnswered && check.repliedAt.length === 0;
  return isHeld ? hook.holdUntil : 0;
}

/** Replies to the hook that waits on this check, if its verdict has come or its time is over. */
export function advanceHook(step: Step, check: Check, now: number): void {
  const isDue = () => now >= (deadlineOf(step, check) ?? Infinity);
  if (!check.judgement && isDue()) stopWaiting(step, check);
  const { hook } = check;
  if (!hook || !isDue()) return;
  if (isAsking(check) && mustSettleInHook(step, check)) timeOut(step, check, hook);

  const { moment } = hook.request;
  const judgement = check.judgement as Judgement;
  check.hook = undefined;
  check.repliedAt.push(moment);
  const awaitsRun = moment === 'consent' && step.gate.firstHook === 'consent';
  if (judgement.verdict === 'deny' || (!awaitsRun && !isAsking(check))) forget(step, check);
  if (moment === 'consent' || moment === 'run')
    return reply(step, hook, decideCall(moment, check.subject, judgement), { judgement });
  if (judgement.verdict !== 'deny') return reply(step, hook, PASS);
  if (moment === 'prompt' && !hook.request.isAhead && step.session.turn)
    step.effects.push({ type: 'record', events: [afterDeniedPrompt(hook.request, judgement)] });
  reply(step, hook, denial(judgement));
}

/** Ends the wait for a verdict. A prompt or a result gets its own later, before it leaves for the model. */
export function stopWaiting(step: Step, check: Check): void {
  const { hook } = check;
  if (check.subject.phase === 'tool_call') return giveUp(step, check);
  step.effects.push({ type: 'drop', id: check.id });
  forget(step, check);
  check.hook = undefined;
  if (hook) reply(step, hook, UNJUDGED);
}

/** qwen does not record a denied prompt. One that starts a turn is in the journal already. */
function afterDeniedPrompt({ sparesTurn, subject }: GateRequest, { reason }: Judgement): SessionEvent {
  return sparesTurn
    ? { type: 'user_message', text: String(subject.input.text), origin: 'terminal' }
    : { type: 'turn_ending', outcome: 'denied', error: reason };
}

function timeOut(step: Step, check: Check, { holdUntil, request }: Hook): void {
  const asked = check.judgement?.reason ?? '';
  const unanswered = `Nobody answered its question within ${(holdUntil - request.startedAt) / 1000} s.`;
  settle(step, check, { allowed: false, by: 'policy' }, check.onServer ? `${asked} ${unanswered}` : asked);
}

/** A sub-agent's approvals show only in its hooks. They are journaled first, so that no dialog is a surprise. */
function reply(step: Step, hook: Hook, given: Decision, known: { request?: GateRequest; judgement?: Judgement } = {}) {
  const { gate, session, effects } = step;
  const { request = hook.request, judgement } = known;
  const decision = withGrant(step, request, given);
  const { moment, subject, caller, callId, isRewritten } = request;
  const goesOn = moment === 'run' && decision.action !== 'deny';
  if (goesOn && gate.firstHook === 'run') notePassed(gate, { subject, callId, judgement });
  // The hook after a dialog shows that it was accepted: `run` can follow qwen's own, and `result` follows any.
  const isPassed = ({ call_id, check_id }: OpenApproval) =>
    moment === 'run'
      ? gate.firstHook === 'consent' && (!check_id || isDialogTool(subject.tool))
      : moment === 'result' && (call_id ? call_id === callId : !check_id);
  const accepted = session.approvals.find((open) => open.agent_id && isSameCall(open, subject) && isPassed(open));
  if (accepted) effects.push({ type: 'record', events: [settleApproval(session, accepted, true)] });
  if (caller === 'agent' && !isRewritten && opensDialog(moment, decision, gate.firstHook))
    effects.push({ type: 'record', events: [agentApproval(request, hook.id)] });
  const type = decision.action === 'ask' ? 'call_asked' : 'call_cleared';
  if (goesOn && !isRewritten && callId && gate.mode !== 'off')
    effects.push({ type: 'record', events: [{ type, call_id: callId }] });
  effects.push({ type: 'reply', hook, decision });
}
