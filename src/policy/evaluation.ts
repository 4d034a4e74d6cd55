import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../base/failure.ts';
import { backoffMs } from '../base/timing.ts';
import type { ServerVerdict } from './machine/check.ts';
import { PolicyResult } from '../wire/api.ts';
import { CardStatus } from '../wire/cards.ts';
import { isRefusal } from '../omnigent/http/client.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';

const LOOK_EVERY_MS = 500;
const MAX_PAUSE_MS = 2000;
/** A request with no reply and no card may be on a connection that has died. The time doubles with each try. */
const ASK_AGAIN_AFTER_MS = 40_000;

/** The built-in server's 409 names the line of a broken rules file, and needs no more words. */
const causeOf = (error: unknown) => (isRefusal(error, 409) ? error.why.replace(/^HTTP 409: /, '') : messageOf(error));

export const newEvaluationId = () => `elicit_evaluate_${randomBytes(16).toString('hex')}`;

export interface EvaluationListener {
  /** The server shows a card, and holds the request until a person answers. */
  held(reason: string): void;
  /** The request is still unanswered, and shows no card. */
  silent(): void;
  /** After `held`, this is the person's answer. */
  decided(verdict: ServerVerdict): void;
  /** `isFinal` means that asking again will not help. */
  failed(cause: string, isFinal: boolean): void;
}

/** One request to the server's policies. It is repeated under the same id until it is answered or dropped. */
export class Evaluation {
  private attempt = new AbortController();
  private askAgainAt = Infinity;
  private silences = 0;
  private isOver = false;
  private isHeld = false;
  private answer: 'accept' | 'cancel' | undefined;

  constructor(
    private readonly remote: RemoteSession,
    readonly id: string,
    event: object,
    private readonly listener: EvaluationListener,
  ) {
    void this.ask({ _omnigent_elicitation_id: id, event });
    void this.watch();
  }

  /** For the tunnel's word of the card, which comes sooner than a look. */
  markHeld(reason: string): void {
    this.isHeld = true;
    this.listener.held(reason);
    if (this.answer) void this.look();
  }

  /** Passes on an answer that was given elsewhere, as soon as the card shows. A decline would also interrupt the turn. */
  resolve(allowed: boolean): void {
    this.answer = allowed ? 'accept' : 'cancel';
    void this.look();
  }

  askAgain(): void {
    if (this.isHeld) this.attempt.abort();
  }

  drop(): void {
    this.isOver = true;
    this.attempt.abort();
  }

  /** The card's text, while the server shows it. */
  async card(): Promise<string | undefined> {
    const path = `${this.remote.path}/elicitations/${this.id}`;
    const card = await this.remote.client.request('GET', path, CardStatus, { timeoutMs: 5000 }).catch(() => undefined);
    return card?.status === 'pending' ? (card.message ?? 'A policy wants approval.') : undefined;
  }

  private async ask(body: object): Promise<void> {
    for (let failures = 0; !this.isOver; failures++) {
      this.attempt = new AbortController();
      this.askAgainAt = Date.now() + ASK_AGAIN_AFTER_MS * 2 ** this.silences;
      try {
        const { result, reason, objection } = await this.remote.call('/policies/evaluate', PolicyResult, {
          body,
          signal: this.attempt.signal,
          timeoutMs: 0,
        });
        this.isOver = true;
        // A literal ASK comes only where the server cannot put it to anybody.
        const objects = result === 'POLICY_ACTION_DENY' || result === 'POLICY_ACTION_ASK';
        return this.listener.decided({ verdict: objects ? 'deny' : 'allow', reason: reason ?? undefined, objection });
      } catch (error) {
        if (!this.attempt.signal.aborted) this.listener.failed(causeOf(error), isRefusal(error));
      }
      if (!this.isOver) await sleep(Math.min(backoffMs(failures), MAX_PAUSE_MS));
    }
  }

  private async watch(): Promise<void> {
    for (await sleep(LOOK_EVERY_MS); !this.isOver; await sleep(LOOK_EVERY_MS)) {
      if (!this.isHeld || this.answer) await this.look();
      if (this.isHeld || Date.now() < this.askAgainAt) continue;
      [this.silences, this.askAgainAt] = [this.silences + 1, Infinity];
      this.attempt.abort();
    }
  }

  private async look(): Promise<void> {
    const reason = await this.card();
    if (this.isOver) return;
    if (reason === undefined) return this.listener.silent();
    this.isHeld = true;
    if (!this.answer) return this.listener.held(reason);
    await this.remote
      .call(`/elicitations/${this.id}/resolve`, z.unknown(), { body: { action: this.answer } })
      .catch(() => {});
  }
}
