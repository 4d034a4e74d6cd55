import { pollFor } from '../../base/timing.ts';
import type { Caller, GateRequest } from '../../qwen/gate-hooks.ts';
import { answerApproval } from '../../session/approvals.ts';
import type { Answer, EventOf, JournalEvent, Subject } from '../../session/events.ts';
import {
  decideCall,
  denial,
  isDialogTool,
  isSameSubject,
  PASS,
  type Decision,
  type Judgement,
  type Moment,
} from '../../session/gate.ts';
import { Check, type CheckContext } from './check.ts';

/** All counted from a hook's start. qwen cuts a hook off at 60 s and then runs the tool. */
const CALL_VERDICT_MS = 30_000;
const HOLD_MS = 45_000;
/** For a prompt or a result, which pass without a verdict. */
const BRIEF_VERDICT_MS = 3000;
const UNANSWERED = 'Nobody answered its question within 45 s.';
const STOPPED: Decision = { action: 'deny', reason: 'The user stopped this turn.' };

/** Answers qwen's deciding hooks. Each call is evaluated once, at its first hook. */
export class Gate {
  private readonly context: CheckContext;
  private readonly checks = new Map<Check, Caller>();
  /** Checks that a hook is waiting on, which an identical parallel call must not share. */
  private readonly busy = new WeakSet<Check>();
  /** At a sub-agent's dialog, a Stop's first key only declines that call. No other may start before its next key. */
  private isStopping = false;

  constructor(context: Omit<CheckContext, 'isAnotherAsking'>) {
    this.context = { ...context, isAnotherAsking: (check) => this.isAnotherAsking(check) };
    const { state } = context.ledger;
    for (const reopened of state.asks) {
      const { phase, tool, input, agent_id } = reopened;
      const check = new Check(this.context, { phase, tool, input, agent_id }, { reopened });
      const isRaised = state.approvals.some(({ check_id }) => check_id === check.id);
      if (isRaised) check.usedAt.add(isDialogTool(tool) ? 'consent' : 'run');
      this.checks.set(check, agent_id ? 'agent' : 'main');
    }
    // Deferred, because following up records events, and others have yet to hear of these.
    context.ledger.on('recorded', (events) => queueMicrotask(() => events.forEach((event) => this.follow(event))));
  }

  async decide(request: GateRequest): Promise<Decision> {
    if (request.moment === 'prompt') this.isStopping = false;
    else if (this.isStopping && request.moment !== 'result' && request.caller !== 'background') return STOPPED;
    if (this.context.mode === 'off') return PASS;
    if (request.moment === 'prompt') return this.decidePrompt(request);
    if (request.moment !== 'result') return this.decideCall(request, request.moment);
    const judgement = await new Check(this.context, request.subject, request).first(Date.now() + BRIEF_VERDICT_MS);
    return judgement.verdict === 'deny' ? denial(judgement) : PASS;
  }

  /** Returns whether this id names an open question of a policy. */
  answer(id: string, answer: Answer): boolean {
    const check = this.find(id);
    if (!check?.isOpen) return false;
    check.settle(answer);
    return true;
  }

  cardShown(id: string, reason: string): void {
    this.find(id)?.evaluation.markHeld(reason);
  }

  /** A request that was held on a connection that has since died would wait for ever. */
  askAgain(): void {
    for (const check of this.checks.keys()) check.evaluation.askAgain();
  }

  private async decideCall(request: GateRequest, moment: Moment): Promise<Decision> {
    const { subject, caller, startedAt } = request;
    const check = this.checkFor(subject, moment, caller);
    check.callId = request.callId;
    // The person has just answered the tool's own dialog, and with it the policy's question.
    if (moment === 'run' && check.usedAt.has('consent') && isDialogTool(subject.tool))
      check.settle({ allowed: true, by: 'terminal' });

    let judgement = await check.first(startedAt + CALL_VERDICT_MS);
    // Only the main agent's calls raise a request that can be answered later.
    const mustSettleHere = caller === 'background' || !this.context.canHookAsk;
    if ((caller !== 'main' || mustSettleHere) && check.usedAt.size === 0 && this.hasServerCard(check))
      judgement = await check.answered(startedAt + HOLD_MS);
    if (mustSettleHere && check.isOpen) judgement = this.timeOut(check);

    check.usedAt.add(moment);
    this.busy.delete(check);
    if (judgement.verdict === 'deny' || (moment === 'run' && !check.isOpen)) this.checks.delete(check);
    return decideCall(moment, subject, judgement);
  }

  private async decidePrompt({ subject, startedAt, turnAt }: GateRequest): Promise<Decision> {
    const { ledger } = this.context;
    const isJournaled = () => turnAt === undefined || (ledger.state.turn?.at ?? 0) >= turnAt;
    await pollFor(isJournaled, { timeoutMs: BRIEF_VERDICT_MS, everyMs: 5 });
    // The server has checked its own messages.
    if (turnAt !== undefined && isJournaled() && ledger.state.turn?.fromWeb) return PASS;

    const check = this.checkFor(subject, 'run', 'main');
    await check.first(Date.now() + BRIEF_VERDICT_MS);
    const answered = await check.answered(startedAt + HOLD_MS);
    const judgement = check.isOpen ? this.timeOut(check) : answered;
    this.checks.delete(check);
    if (judgement.verdict !== 'deny') return PASS;
    if (ledger.state.turn) ledger.record([{ type: 'turn_ending', outcome: 'denied', error: judgement.reason }]);
    return denial(judgement);
  }

  /** The hook before qwen's own prompt has no call id, so a kept verdict is matched by name and input, in order. */
  private checkFor(subject: Subject, moment: Moment, caller: Caller): Check {
    const fits = (check: Check) =>
      !check.usedAt.has('run') &&
      !check.usedAt.has(moment) &&
      !this.busy.has(check) &&
      isSameSubject(check.subject, subject);
    const check = [...this.checks.keys()].find(fits) ?? new Check(this.context, subject);
    this.checks.set(check, caller);
    this.busy.add(check);
    return check;
  }

  private timeOut(check: Check): Judgement {
    const reason = check.judgement?.reason ?? '';
    return check.settle(
      { allowed: false, by: 'policy' },
      this.hasServerCard(check) ? `${reason} ${UNANSWERED}` : reason,
    );
  }

  private hasServerCard({ id }: Check): boolean {
    return this.context.ledger.state.asks.some(({ check_id, on_server }) => check_id === id && on_server);
  }

  private follow(event: JournalEvent): void {
    if (event.type === 'interrupt' || event.type === 'turn_end') this.isStopping = event.type === 'interrupt';
    if (event.type === 'approval_asked') this.passOnEarlyAnswer(event);
    if (event.type === 'approval_settled') this.closeWith(event);
    if (event.type !== 'turn_end' && event.type !== 'session_end') return;
    for (const [check, caller] of this.checks) {
      if (caller === 'background' && event.type === 'turn_end') continue;
      check.withdraw();
      this.checks.delete(check);
    }
  }

  /** A person may answer the server's card after our hook said "ask" and before qwen raises its request. */
  private passOnEarlyAnswer({ approval_id, call_id }: EventOf<'approval_asked'>): void {
    const check = [...this.checks.keys()].find(({ callId, usedAt }) => callId === call_id && usedAt.has('run'));
    if (!check?.judgement || check.isOpen) return;
    const { ledger } = this.context;
    const { verdict, by } = check.judgement;
    this.checks.delete(check);
    ledger.record(answerApproval(ledger.state, approval_id, { allowed: verdict === 'allow', by }));
  }

  private closeWith(settled: EventOf<'approval_settled'>): void {
    const asked = settled.check_id === undefined ? undefined : this.find(settled.check_id);
    asked?.settle(settled);
    const isItsOwn = (check: Check) =>
      check.usedAt.size > 0 && isSameSubject(check.subject, { ...settled, phase: 'tool_call' });
    const check = asked ?? [...this.checks.keys()].find((kept) => !kept.isOpen && isItsOwn(kept));
    // A declined call never reaches its second hook, and its verdict must not serve another.
    if (check && (!settled.allowed || check.usedAt.has('run'))) this.checks.delete(check);
  }

  private find(id: string): Check | undefined {
    return [...this.checks.keys()].find((check) => check.id === id);
  }

  private async isAnotherAsking(except: Check): Promise<boolean> {
    const others = [...this.checks.keys()].filter((check) => check !== except && check.isOpen);
    return (await Promise.all(others.map(({ evaluation }) => evaluation.card()))).some(Boolean);
  }
}
