import type { Surroundings } from '../base/environment.ts';
import type { Limits } from '../base/limits.ts';
import { pollFor } from '../base/timing.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { isAsking, type Check, type Effect, type GateState, type Hook } from './machine/check.ts';
import type { Decision, GateRequest } from '../core/consent/decisions.ts';
import { openGate, stepGate, type GateInput } from './machine/machine.ts';
import type { Answer, SessionEvent, Subject } from '../core/events.ts';
import { newEvaluationId } from './evaluation.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { Evaluations } from './evaluations.ts';
import { policyEventOf } from './event.ts';

/** How long the hook of a prompt or a result waits. A server that is only busy must have answered before that. */
export const BRIEF_VERDICT_MS = 8000;

interface GateParts extends Pick<GateState, 'mode'> {
  /** It changes when qwen restarts as another build. */
  dialect: Pick<GateState, 'firstHook'>;
  /** Asked before each hook. Once it has said no, that holds, as qwen keeps the hooks that it has loaded. */
  mayHookAsk(): boolean;
  ledger: Ledger;
  remote: RemoteSession;
  limits: Limits;
  /** Where qwen works now, from which a call's paths are read. */
  surroundings: () => Surroundings;
  /** Told when the journal cannot be written. Hooks get their replies all the same. */
  problem(error: unknown, unrecorded: SessionEvent[]): void;
}

/** Runs the machine in machine/ against the clock, the journal and the server. */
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
      eventOf: (subject, result) =>
        policyEventOf(subject, result, { ...parts.surroundings(), model: ledger.state.model }),
      hear: (input) => this.hear(input),
      asking: () => gate.checks.filter(isAsking).map(({ id }) => id),
    });
    for (const effect of effects) this.perform(effect);
    // Deferred, because following up records events, and others have yet to hear of these.
    ledger.on('recorded', (events) =>
      queueMicrotask(() => events.forEach((event) => this.hear({ type: 'journaled', event }))),
    );
  }

  /** The oldest question for which a hook or a request waits. qwen shows nothing of that, and would look stuck. */
  get held(): Pick<Check, 'id' | 'subject' | 'onServer'> | undefined {
    return this.state.checks.find((check) => check.hook && isAsking(check));
  }

  /** Resolves to a hook's reply, always before qwen would cut the hook off. `signal` withdraws the request. */
  async decide(request: GateRequest, signal?: AbortSignal): Promise<Decision> {
    const { ledger, limits, mode } = this.parts;
    const { subject, startedAt, turnAt = 0 } = request;
    // Who sent a prompt is known once its turn is in the journal.
    const isJournaled = () => mode === 'off' || (ledger.state.turn?.at ?? 0) >= turnAt;
    await pollFor(isJournaled, { timeoutMs: BRIEF_VERDICT_MS, everyMs: 5 });
    if (subject.phase === 'tool_call') this.state.canHookAsk &&= this.parts.mayHookAsk();
    this.state.firstHook = this.parts.dialect.firstHook;
    const forText = request.isAhead ? Infinity : Date.now() + BRIEF_VERDICT_MS;
    const verdictBy = subject.phase === 'tool_call' ? startedAt + limits.verdict * 1000 : forText;
    const holdUntil = request.isOutgoing ? Infinity : startedAt + limits.hold * 1000;
    const hook = { id: newEvaluationId(), request, verdictBy, holdUntil };
    signal?.throwIfAborted();
    const withdraw = () => this.hear({ type: 'gone', hook });
    signal?.addEventListener('abort', withdraw);
    const decision = await new Promise<Decision>((resolve) => {
      this.replies.set(hook, resolve);
      this.hear({ type: 'hook', hook });
    });
    signal?.removeEventListener('abort', withdraw);
    signal?.throwIfAborted();
    return decision;
  }

  /** The same for a prompt in a request to the model. With a `question`, a person is asked in the server's place. */
  decideOutgoing(subject: Subject, signal: AbortSignal, question?: string): Promise<Decision> {
    const request = { moment: 'prompt', caller: 'background', isAhead: true, isOutgoing: true } as const;
    return this.decide({ ...request, subject, question, startedAt: Date.now() }, signal);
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
        return this.evaluations.start(effect);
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
