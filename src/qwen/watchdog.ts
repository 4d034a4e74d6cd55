import type { Ledger } from '../bridge/ledger.ts';
import { endTurn } from '../session/turns.ts';
import type { Tmux } from '../tmux/tmux.ts';
import { readScreen } from './screen.ts';

const LOOK_EVERY_MS = 1500;
const LOOKS_UNTIL_UNREPORTED = 2;
const LOOKS_UNTIL_OVER = 8;

/** Looks at the screen while a turn makes no progress, for what qwen failed to report. */
export class Watchdog {
  terminalWait: string | null = null;
  private seq = 0;
  private lookedAt = 0;
  private looks = { confirming: 0, idle: 0 };

  constructor(
    private readonly ledger: Ledger,
    private readonly tmux: Tmux,
  ) {}

  /** Returns how soon to call again, while a turn is open. */
  async check(): Promise<number | undefined> {
    const { state } = this.ledger;
    const isAccountedFor = !state.turn || state.approvals.length > 0;
    if (isAccountedFor) this.terminalWait = null;
    if (state.seq !== this.seq) {
      this.seq = state.seq;
      this.lookedAt = Date.now();
      this.looks = { confirming: 0, idle: 0 };
    }
    if (isAccountedFor) return undefined;
    const waitMs = this.lookedAt + LOOK_EVERY_MS - Date.now();
    if (waitMs > 0) return waitMs;

    const { focus, busy, confirming } = readScreen(await this.tmux.capture());
    this.lookedAt = Date.now();
    if (state.seq !== this.seq) return 0;
    this.looks.confirming = confirming && state.turn?.calls.length ? this.looks.confirming + 1 : 0;
    this.looks.idle = focus === 'composer' && !busy ? this.looks.idle + 1 : 0;
    // With its stream dead, qwen asks at the terminal and raises no request.
    if (this.looks.confirming >= LOOKS_UNTIL_UNREPORTED)
      this.terminalWait = 'the terminal, where qwen asks for an approval that only it can answer';
    if (!confirming) this.terminalWait = null;
    // The hook that ends a turn is lost when, say, the disk is full.
    if (this.looks.idle >= LOOKS_UNTIL_OVER) this.ledger.record(endTurn(state), { src: { idle_at: Date.now() } });
    return LOOK_EVERY_MS;
  }
}
