import type { Limits } from '../base/limits.ts';
import { pollFor } from '../base/timing.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { isAsking, type Effect, type GateState, type Hook } from '../core/consent/check.ts';
import type { Decision, GateRequest } from '../core/consent/decisions.ts';
import { openGate, stepGate, type GateInput } from '../core/consent/machine.ts';
import type { Answer, SessionEvent } from '../core/events.ts';
import { newEvaluationId } from '../omnigent/policy/evaluation.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { Evaluations } from './evaluations.ts';

/** A prompt or a result passes without a verdict. A server that is only busy must have answered before that. */
const BRIEF_VERDICT_MS = 8000;

interface GateParts extends Pick<GateState, 'mode'> {
  /** It changes when qwen restarts as another build. */
  dialect: Pick<GateState, 'firstHook'>;
  /** Asked before each hook. Once it has said no, that holds, as qwen keeps the hooks that it has loaded. */
  mayHookAsk(): boolean;
  ledger: Ledger;
  remote: RemoteSession;
  limits: Limits;
  /** Told when the journal cannot be written. Hooks get their replies all the same. */
  problem(error: unknown, unrecorded: SessionEvent[]): void;
}

/** Runs the machine in core/consent against the clock, the journal and the server. */
export class Gate {
  readonly evaluations: Evaluations;
  private readonly state: GateState;
  private readonly replies = new Map<Hook, (decision: Decision) => void>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: GateParts) {
    const { ledger, remote, mode } = parts;
    const { firstHook } = parts.dialect;
    const { gate, effects } = openGate(ledger.state, { mode, firstHook, canHookAsk: parts.mayHookAsk() });
    this.state = gate;
    this.evaluations = new Evaluations(remote, {
      hear: (input) => this.hear(input),
      asking: () => gate.checks.filter(isAsking).map(({ id }) => id),
    });
    for (const effect of effects) this.perform(effect);
    // Deferred, because following up records events, and others have yet to hear of these.
    ledger.on('recorded', (events) =>
      queueMicrotask(() => events.forEach((event) => this.hear({ type: 'journaled', event }))),
    );
  }

  /** Whether a hook waits for a person. qwen shows nothing of that, and would look stuck. */
  get isHolding(): boolean {
    return this.state.checks.some((check) => check.hook && isAsking(check));
  }

  /** Resolves to a hook's reply, always before qwen would cut the hook off. */
  async decide(request: GateRequest): Promise<Decision> {
    const { ledger, limits, mode } = this.parts;
    const { subject, startedAt, turnAt = 0 } = request;
    // Who sent a prompt is known once its turn is in the journal.
    const isJournaled = () => mode === 'off' || (ledger.state.turn?.at ?? 0) >= turnAt;
    await pollFor(isJournaled, { timeoutMs: BRIEF_VERDICT_MS, everyMs: 5 });
    if (subject.phase === 'tool_call') this.state.canHookAsk &&= this.parts.mayHookAsk();
    this.state.firstHook = this.parts.dialect.firstHook;
    const verdictBy = subject.phase === 'tool_call' ? startedAt + limits.verdict * 1000 : Date.now() + BRIEF_VERDICT_MS;
    const hook = { id: newEvaluationId(), request, verdictBy, holdUntil: startedAt + limits.hold * 1000 };
    return new Promise((resolve) => {
      this.replies.set(hook, resolve);
      this.hear({ type: 'hook', hook });
    });
  }

  /** Answers a policy's question or qwen's own. Returns whether this answer came first. */
  answer(id: string, answer: Answer): boolean {
    const failures: unknown[] = [];
    const effects = this.step({ type: 'answer', id, answer }, (error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return effects.some(({ type }) => type === 'record');
  }

  private hear(input: GateInput): void {
    this.step(input, (error, unrecorded) => this.parts.problem(error, unrecorded));
  }

  private step(input: GateInput, onError: GateParts['problem']): Effect[] {
    const { effects, wakeAt } = stepGate(this.state, this.parts.ledger.state, input, Date.now());
    clearTimeout(this.timer);
    if (wakeAt < Infinity) this.timer = setTimeout(() => this.hear({ type: 'time' }), wakeAt - Date.now());
    for (const effect of effects) {
      try {
        this.perform(effect);
      } catch (error) {
        onError(error, effect.type === 'record' ? effect.events : []);
      }
    }
    return effects;
  }

  private perform(effect: Effect): void {
    const { ledger } = this.parts;
    switch (effect.type) {
      case 'record':
        return ledger.record(effect.events);
      case 'evaluate':
        return this.evaluations.start(effect, ledger.state.model);
      case 'resolve':
        return this.evaluations.resolve(effect.id, effect.allowed);
      case 'drop':
        return this.evaluations.drop(effect.id);
      case 'reply':
        this.replies.get(effect.hook)?.(effect.decision);
        this.replies.delete(effect.hook);
    }
  }
}
