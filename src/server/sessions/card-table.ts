import { isDeepStrictEqual } from 'node:util';
import { REFUSALS } from '../../wire/api.ts';
import type { Card, Verdict } from '../../wire/cards.ts';
import { Refusal } from '../refusal.ts';

/** A runner that lost its connection comes back for its card, or for the answer that it missed. */
const CARD_GRACE_MS = 30_000;
const ANSWER_KEPT_MS = 5 * 60_000;

type CardParams = Card['params'];

/** Null stands for a card that was answered elsewhere. */
type Outcome = Verdict | null;

/** One session's open questions. They live in memory: after a restart the runner asks again. */
export class CardTable {
  private readonly open = new Map<
    string,
    { params: CardParams; waiters: Set<(outcome: Outcome) => void>; expiry?: NodeJS.Timeout }
  >();
  private readonly answers = new Map<string, Outcome>();

  constructor(private readonly onChange: () => void) {}

  list(): Card[] {
    return [...this.open].map(([elicitation_id, { params }]) => {
      const { whole_preview, ...shown } = params;
      return { elicitation_id, params: whole_preview ? { ...shown, is_cut: true } : shown };
    });
  }

  whole(id: string): CardParams | undefined {
    return this.open.get(id)?.params;
  }

  knows(id: string): boolean {
    return this.open.has(id) || this.answers.has(id);
  }

  /** Shows a card, and waits for its answer until the asker goes away. */
  ask(id: string, params: CardParams, signal: AbortSignal): Promise<Outcome> {
    if (this.answers.has(id) || signal.aborted) return Promise.resolve(this.answers.get(id) ?? null);
    const card = this.open.get(id) ?? { params, waiters: new Set() };
    clearTimeout(card.expiry);
    this.open.set(id, card);
    this.onChange();
    return new Promise((resolve) => {
      card.waiters.add(resolve);
      signal.addEventListener('abort', () => {
        card.waiters.delete(resolve);
        if (card.waiters.size === 0 && this.open.has(id)) card.expiry = setTimeout(() => this.close(id), CARD_GRACE_MS);
        resolve(null);
      });
    });
  }

  /** Takes a person's answer to a card that is showing. The same answer again changes nothing, and another is refused. */
  resolve(id: string, verdict: Verdict): void {
    if (!this.knows(id)) throw new Refusal(404, REFUSALS.noCard, 'That card is no longer open.');
    this.answer(id, verdict);
    if (!isDeepStrictEqual(this.answers.get(id), verdict))
      throw new Refusal(409, 'conflict', 'That card had been answered or withdrawn already.');
  }

  /** The first answer wins. */
  answer(id: string, outcome: Outcome): void {
    if (this.answers.has(id)) return;
    this.answers.set(id, outcome);
    setTimeout(() => this.answers.delete(id), ANSWER_KEPT_MS).unref();
    for (const waiter of this.open.get(id)?.waiters ?? []) waiter(outcome);
    this.close(id);
  }

  private close(id: string): void {
    clearTimeout(this.open.get(id)?.expiry);
    if (this.open.delete(id)) this.onChange();
  }
}
