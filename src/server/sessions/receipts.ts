const KEPT = 1000;

/** How the latest requests ended, by the ids that their senders made, so that one that comes again is not done again. */
export class Receipts<Outcome> {
  private readonly outcomes = new Map<string, Promise<Outcome>>();

  /** `isFinal` tells the failures that are kept too. After any other, the same request gets another try. */
  constructor(private readonly isFinal: (error: unknown) => boolean) {}

  /** Runs `work`, unless a request with this id is under way or has ended. Its outcome is then this one's too. */
  once(id: string, work: () => Promise<Outcome>): Promise<Outcome> {
    const known = this.outcomes.get(id);
    if (known) return known;
    const outcome = work();
    this.outcomes.set(id, outcome);
    for (const oldest of this.outcomes.keys()) if (this.outcomes.size > KEPT) this.outcomes.delete(oldest);
    outcome.catch((error: unknown) => this.isFinal(error) || this.outcomes.delete(id));
    return outcome;
  }
}
