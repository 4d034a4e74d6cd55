import type { Answer, SessionEvent, Subject } from '../../core/events.ts';
import type { SessionState } from '../../core/state.ts';
import { verdictEvents } from '../../core/consent/asks.ts';
import { withoutVerdict, type Caller, type Decision, type GateRequest } from '../../core/consent/decisions.ts';
import type { Judgement, Moment, PolicyMode } from '../../core/consent/decisions.ts';

/** A hook that qwen waits on. `id` is new, and also names the check or the approval that the hook may lead to. */
export interface Hook {
  id: string;
  request: GateRequest;
  /** When the policy mode decides in the server's place, and when a person is no longer waited for. */
  verdictBy: number;
  holdUntil: number;
}

/** The policy's word on one subject, from the first hook to a person's answer. */
export interface Check {
  id: string;
  subject: Subject;
  caller: Caller;
  startedAt: number;
  callId?: string;
  question?: string;
  /** Absent until the first verdict. An ASK is not final: its answer follows. */
  judgement?: Judgement;
  /** Whether the question is the server's to put, and whether its card has been seen. */
  onServer: boolean;
  hasCard: boolean;
  lastFailure?: string;
  /** The hook that waits on this check now, and those that have had their reply from it. */
  hook?: Hook;
  repliedAt: GateRequest['moment'][];
}

/** What the first of a call's two hooks leaves for the second. */
export interface Passed {
  subject: Subject;
  callId?: string;
  /** After `run`: the verdict with which it went on. */
  judgement?: Judgement;
  /** After `consent`: the grant that gave it. */
  grant_id?: string;
}

export interface GateState {
  mode: PolicyMode;
  /** Which of a call's two hooks qwen runs first. */
  firstHook: Moment;
  /** Whether qwen puts a question when a hook tells it to. If not, the hook itself has to wait for the answer. */
  canHookAsk: boolean;
  checks: Check[];
  /** The journal's length at the latest prompt. A Stop from before then is over. */
  promptedAtSeq: number;
  passed: Passed[];
}

/** What the machine wants done, in this order. */
export type Effect =
  | { type: 'record'; events: SessionEvent[] }
  | { type: 'reply'; hook: Hook; decision: Decision }
  | { type: 'evaluate'; id: string; subject: Subject; result?: string }
  /** Closes the server's card with an answer that was given elsewhere. */
  | { type: 'resolve'; id: string; allowed: boolean }
  | { type: 'drop'; id: string };

/** One step's view: it may change `gate`, only reads `session`, and adds to `effects`. */
export interface Step {
  gate: GateState;
  session: SessionState;
  effects: Effect[];
}

export const isAsking = ({ judgement }: Check) => judgement?.verdict === 'ask';
export const isFinal = (check: Check) => check.judgement !== undefined && !isAsking(check);

export function judge(step: Step, check: Check, judgement: Judgement, onServer = true): void {
  Object.assign(check, { judgement, onServer });
  const named = { check_id: check.id, call_id: check.callId, ...check.subject };
  step.effects.push({ type: 'record', events: verdictEvents(step.session, named, judgement, onServer) });
}

/** Closes a check with an answer that did not come through the server's card. The first answer counts. */
export function settle(step: Step, check: Check, answer: Answer, reason = check.judgement?.reason): void {
  if (isFinal(check)) return;
  const { allowed, by, reason: objection } = answer;
  step.effects.push({ type: 'resolve', id: check.id, allowed });
  judge(step, check, {
    verdict: allowed ? 'allow' : 'deny',
    by,
    reason: reason ?? '',
    ...(objection && { objection }),
  });
}

/** Lets the policy mode decide on a call. */
export function giveUp(step: Step, check: Check): void {
  const cause = check.lastFailure ?? 'The server gave no verdict in time.';
  step.effects.push({ type: 'drop', id: check.id });
  judge(step, check, withoutVerdict(step.gate.mode, cause), false);
}

export interface ServerVerdict extends Pick<Judgement, 'objection'> {
  verdict: 'allow' | 'deny';
  reason?: string;
}

/** Takes the server's final reply, which after a card is a person's answer. */
export function takeVerdict(step: Step, check: Check, { verdict, reason: given, objection }: ServerVerdict): void {
  if (isFinal(check)) return;
  const asked = check.judgement?.reason;
  const reason = (check.hasCard && asked) || (given ?? asked ?? '');
  // A question that the server never put is not answered by its ALLOW: qwen's consent was waived for it.
  if ((isAsking(check) || check.question) && !check.hasCard && verdict === 'allow')
    judge(step, check, { verdict: 'ask', by: 'policy', reason: check.question ?? reason }, false);
  else judge(step, check, { verdict, by: check.hasCard ? 'web' : 'policy', reason, ...(objection && { objection }) });
}

export function forget({ gate }: Step, check: Check): void {
  gate.checks = gate.checks.filter((kept) => kept !== check);
}
