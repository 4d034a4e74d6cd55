import type { Ledger } from '../../bridge/ledger.ts';
import type { ApprovalMode } from '../../core/modes.ts';
import { composerOf, type Screen } from './screen/screen.ts';
import type { Tui } from './tui.ts';

const LOOK_EVERY_MS = 1000;
/** For a system that keeps no time of a terminal's last output. */
const LOOK_ANYWAY_MS = 30_000;

export const modeOn = (screen: Screen) => composerOf(screen)?.approvalMode;

/** Journals a change of mode at the terminal. No hook tells of one before the next prompt. */
export class ModeWatch {
  private lookedAt = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
  ) {}

  /** Returns how soon to call again. */
  async check(): Promise<number | undefined> {
    if (!this.ledger.state.ready) return undefined;
    const sinceMs = Date.now() - this.lookedAt;
    if (sinceMs >= 0 && sinceMs < LOOK_EVERY_MS) return LOOK_EVERY_MS - sinceMs;
    if (sinceMs < LOOK_ANYWAY_MS && !(await this.tui.hasDrawnLately())) return LOOK_EVERY_MS;
    this.lookedAt = Date.now();
    // With the keyboard, so that a look from before a switch is not journaled after it.
    await this.tui.withKeyboard(async () => this.note(modeOn(await this.tui.look())));
    return LOOK_EVERY_MS;
  }

  note(mode: ApprovalMode | undefined): void {
    const { approvalMode, end } = this.ledger.state;
    if (mode && mode !== approvalMode && !end) this.ledger.record([{ type: 'approval_mode', mode }]);
  }
}
