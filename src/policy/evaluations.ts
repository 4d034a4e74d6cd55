import type { Subject } from '../core/events.ts';
import type { Effect } from './machine/check.ts';
import type { GateInput } from './machine/machine.ts';
import { Evaluation, newEvaluationId } from './evaluation.ts';
import type { PolicyEvent } from './event.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';

/** A verdict that is merely slow gets this long before the call counts as queued behind an earlier question. */
const QUEUED_AFTER_MS = 1500;
/** How long an answer from the terminal may wait for its card to appear. */
const RESOLVE_WITHIN_MS = 10 * 60_000;

/** What the policies say where nobody is to be asked. */
export interface QuietVerdict {
  verdict: 'allow' | 'deny' | 'ask';
  reason: string;
}

interface Listener {
  eventOf(subject: Subject, result?: string): PolicyEvent;
  hear(input: GateInput): void;
  /** The ids of the checks whose question is open. */
  asking(): string[];
}

/** The open requests to the server's policies, by the id of their check. */
export class Evaluations {
  /** Why the latest attempt got no verdict, if it got none. */
  trouble: string | undefined;
  private readonly open = new Map<string, Evaluation>();
  private readonly subjects = new WeakMap<Evaluation, Subject>();

  constructor(
    private readonly remote: RemoteSession,
    private readonly listener: Listener,
  ) {}

  start({ id, subject, result }: Extract<Effect, { type: 'evaluate' }>): void {
    const startedAt = Date.now();
    const evaluation = new Evaluation(this.remote, id, this.listener.eventOf(subject, result), {
      held: (reason) => this.listener.hear({ type: 'card', id, reason }),
      silent: () => void (Date.now() - startedAt >= QUEUED_AFTER_MS && this.reportIfQueued(id)),
      failed: (cause, isFinal) => this.listener.hear({ type: 'failure', id, cause: (this.trouble = cause), isFinal }),
      decided: (verdict) => {
        this.trouble = undefined;
        this.open.delete(id);
        this.listener.hear({ type: 'verdict', id, ...verdict });
      },
    });
    this.open.set(id, evaluation);
    this.subjects.set(evaluation, subject);
  }

  /** Waits for a verdict that belongs to no check, through any outage. A card that it raises is closed at once. */
  quietly(subject: Subject, result: string | undefined, signal: AbortSignal): Promise<QuietVerdict> {
    const id = newEvaluationId();
    const event = { ...this.listener.eventOf(subject, result), unattended: true };
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = () => (this.drop(id), reject(signal.reason as Error));
      const finish = (verdict: QuietVerdict) => (signal.removeEventListener('abort', abort), resolve(verdict));
      signal.addEventListener('abort', abort);
      const evaluation = new Evaluation(this.remote, id, event, {
        held: (reason) => (this.resolve(id, false), finish({ verdict: 'ask', reason })),
        silent() {},
        failed: (cause) => (this.trouble = cause),
        decided: ({ verdict, reason = '' }) => {
          this.trouble = undefined;
          this.open.delete(id);
          finish({ verdict, reason });
        },
      });
      this.open.set(id, evaluation);
    });
  }

  /** What an open request is about. */
  subjectOf(id: string): Subject | undefined {
    const evaluation = this.open.get(id);
    return evaluation && this.subjects.get(evaluation);
  }

  resolve(id: string, allowed: boolean): void {
    this.open.get(id)?.resolve(allowed);
    setTimeout(() => this.drop(id), RESOLVE_WITHIN_MS).unref();
  }

  drop(id: string): void {
    this.open.get(id)?.drop();
    this.open.delete(id);
  }

  /** For the tunnel's word of a card, which comes sooner than a look at the server. */
  cardShown(id: string, reason: string): void {
    this.open.get(id)?.markHeld(reason);
  }

  /** A request that was held on a connection that has since died would wait for ever. */
  askAgain(): void {
    for (const id of this.listener.asking()) this.open.get(id)?.askAgain();
  }

  private async reportIfQueued(id: string): Promise<void> {
    const asking = this.listener.asking();
    if (asking.includes(id)) return;
    const cards = await Promise.all(asking.map(async (other) => this.open.get(other)?.card()));
    if (cards.some(Boolean)) this.listener.hear({ type: 'queued', id });
  }
}
