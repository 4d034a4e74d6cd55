import { EventEmitter, once } from 'node:events';
import type { Ledger } from '../../bridge/ledger.ts';
import { Evaluation, newEvaluationId } from '../../omnigent/evaluation.ts';
import { policyEventOf } from '../../omnigent/policy-names.ts';
import type { RemoteSession } from '../../omnigent/sessions.ts';
import { verdictEvents } from '../../session/asks.ts';
import type { Answer, Subject } from '../../session/events.ts';
import { withoutVerdict, type Judgement, type PolicyMode } from '../../session/gate.ts';
import type { OpenAsk } from '../../session/state.ts';

const QUEUED_REASON = 'An earlier question is still open, and this call waits behind it.';
/** A verdict that is merely slow gets this long before the call counts as queued behind an earlier question. */
const QUEUED_AFTER_MS = 1500;
/** How long an answer from the terminal may wait for its card to appear. */
const RESOLVE_WITHIN_MS = 10 * 60_000;

export interface CheckContext {
  ledger: Ledger;
  remote: RemoteSession;
  mode: PolicyMode;
  /** Whether qwen puts a question when a hook tells it to. If not, the hook itself has to wait for the answer. */
  canHookAsk: boolean;
  /** Whether the server shows the card of another check right now. */
  isAnotherAsking(check: Check): Promise<boolean>;
  problem(error: unknown): void;
}

/** The policy's word on one subject, from the request to a person's answer. Each step is journaled. */
export class Check extends EventEmitter<{ judged: [] }> {
  readonly id: string;
  readonly evaluation: Evaluation;
  judgement: Judgement | undefined;
  /** The hooks that have been answered from this check. */
  readonly usedAt = new Set<string>();
  callId: string | undefined;
  private lastFailure = 'The server gave no verdict in time.';
  private isHeld = false;
  private readonly startedAt = Date.now();

  constructor(
    private readonly context: CheckContext,
    readonly subject: Subject,
    { result, reopened }: { result?: string; reopened?: OpenAsk } = {},
  ) {
    super();
    this.id = reopened?.check_id ?? newEvaluationId();
    this.judgement = reopened && { verdict: 'ask', by: 'policy', reason: reopened.reason };
    this.isHeld = reopened !== undefined;
    this.evaluation = new Evaluation(
      context.remote,
      this.id,
      policyEventOf(subject, context.ledger.state.model, result),
      {
        held: (reason) => {
          this.isHeld = true;
          if (!this.judgement) this.judge({ verdict: 'ask', by: 'policy', reason });
        },
        silent: () => void this.askIfQueued(),
        decided: (verdict, reason) => this.decided(verdict, reason),
        failed: (cause, isFinal) => {
          this.lastFailure = cause;
          if (!this.judgement && (isFinal || subject.phase !== 'tool_call')) this.giveUp();
        },
      },
    );
  }

  get isOpen(): boolean {
    return this.judgement?.verdict === 'ask';
  }

  /** The first word, which may be a question. With none by `deadline`, the policy mode decides. */
  async first(deadline: number): Promise<Judgement> {
    if (!this.judgement) await this.nextJudgement(deadline);
    return this.judgement ?? this.giveUp();
  }

  /** Waits for a person until `deadline`; the question may be open still. */
  async answered(deadline: number): Promise<Judgement> {
    if (this.isOpen) await this.nextJudgement(deadline);
    return this.first(deadline);
  }

  /** Closes the question with an answer that did not come through the server's card. */
  settle({ allowed, by }: Answer, reason = this.judgement?.reason ?? ''): Judgement {
    if (this.judgement && !this.isOpen) return this.judgement;
    this.evaluation.resolve(allowed);
    setTimeout(() => this.evaluation.drop(), RESOLVE_WITHIN_MS).unref();
    return this.judge({ verdict: allowed ? 'allow' : 'deny', by, reason });
  }

  /** For a check whose call will never come to run. */
  withdraw(): void {
    if (!this.judgement || this.isOpen) this.settle({ allowed: false, by: 'qwen' });
  }

  private decided(verdict: 'allow' | 'deny', reason = this.judgement?.reason ?? ''): void {
    if (this.judgement && !this.isOpen) return;
    // A question that the server never put is not answered by its ALLOW: qwen's consent was waived for it.
    if (this.isOpen && !this.isHeld && verdict === 'allow')
      return void this.judge({ verdict: 'ask', by: 'policy', reason }, { onServer: false });
    this.judge({
      verdict,
      by: this.isHeld ? 'web' : 'policy',
      reason: (this.isHeld && this.judgement?.reason) || reason,
    });
  }

  private async askIfQueued(): Promise<void> {
    const isCandidate = () => !this.judgement && this.subject.phase === 'tool_call';
    if (!isCandidate() || Date.now() - this.startedAt < QUEUED_AFTER_MS) return;
    if ((await this.context.isAnotherAsking(this)) && isCandidate())
      this.judge({ verdict: 'ask', by: 'policy', reason: QUEUED_REASON });
  }

  private giveUp(): Judgement {
    this.evaluation.drop();
    return this.judge(withoutVerdict(this.context.mode, this.subject, this.lastFailure), { onServer: false });
  }

  private judge(judgement: Judgement, { onServer = true } = {}): Judgement {
    const { ledger } = this.context;
    this.judgement = judgement;
    try {
      ledger.record(
        verdictEvents(ledger.state, { check_id: this.id, call_id: this.callId, ...this.subject }, judgement, onServer),
      );
    } catch (error) {
      this.context.problem(error);
    }
    this.emit('judged');
    return judgement;
  }

  private async nextJudgement(deadline: number): Promise<void> {
    await once(this, 'judged', { signal: AbortSignal.timeout(Math.max(0, deadline - Date.now())) }).catch(() => {});
  }
}
