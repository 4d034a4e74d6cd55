const WINDOW_MS = 1000;
/** The server keeps a card answerable for 30 s after its request is gone. */
const CARD_AFTERLIFE_MS = 35_000;

/** Omnigent's Reject also sends an interrupt, just before or after its verdict. That one is not a Stop. */
export class StopFilter {
  private declinedAt = -Infinity;
  private cardSeenAt = -Infinity;

  constructor(private readonly stop: () => void) {}

  declined(): void {
    this.declinedAt = Date.now();
  }

  sawCard(): void {
    this.cardSeenAt = Date.now();
  }

  interrupted(hasOpenCard: boolean): void {
    const at = Date.now();
    const decide = () => at - this.declinedAt > WINDOW_MS && this.stop();
    if (hasOpenCard || at - this.cardSeenAt < CARD_AFTERLIFE_MS) setTimeout(decide, WINDOW_MS);
    else decide();
  }
}
