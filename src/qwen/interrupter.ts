import { setTimeout as sleep } from 'node:timers/promises';
import { pollFor } from '../base/timing.ts';
import { inFlight } from '../session/queue.ts';
import type { SessionState } from '../session/state.ts';
import type { Tmux } from '../tmux/tmux.ts';
import { readScreen, type Screen } from './screen.ts';

/** Two presses of Ctrl+C within a second quit qwen. */
const KEY_SPACING_MS = 1300;
const MAX_PRESSES = 10;
const EFFECT_WITHIN_MS = 6000;
const REDRAW_WITHIN_MS = 3000;

/**
 * Stops the running turn with Ctrl+C. Escape will not do: it is ignored while the composer holds
 * text, and opens the rewind dialog when pressed twice.
 */
export class Interrupter {
  private pressedAt = 0;
  private running = Promise.resolve();

  constructor(
    private readonly state: SessionState,
    private readonly tmux: Tmux,
    /** Set by one who puts the composer right after a Stop. It is shown the screen before each key. */
    private readonly beforePress?: (screen: Screen) => void,
  ) {}

  /** Resolves once the turn that runs now, or is about to, is over. False means that there was none. */
  async interrupt(onTurn: () => void): Promise<boolean> {
    const id = await this.targetTurn();
    if (id === undefined) return false;
    onTurn();
    this.running = this.running.catch(() => {}).then(() => this.stopTurn(id));
    await this.running;
    return true;
  }

  private async targetTurn(): Promise<number | undefined> {
    const handed = inFlight(this.state);
    if (!this.state.turn && handed) await pollFor(() => inFlight(this.state) !== handed, { timeoutMs: 3000 });
    return this.state.turn?.id;
  }

  private async stopTurn(id: number): Promise<void> {
    const isOver = () => this.state.turn?.id !== id;
    for (let press = 0; press < MAX_PRESSES && !isOver(); press++) {
      await sleep(Math.max(0, this.pressedAt + KEY_SPACING_MS - Date.now()));
      const screen = await this.look();
      if (isOver()) return;
      this.pressedAt = Date.now();
      if (screen.armedToQuit) continue;
      const open = this.state.approvals.length;
      this.beforePress?.(screen);
      await this.tmux.press('C-c');
      // A busy qwen reads keys late. The next press waits for this one's effect, or both could count as a pair.
      await pollFor(() => isOver() || this.state.approvals.length < open, { timeoutMs: EFFECT_WITHIN_MS });
      this.pressedAt = Date.now();
      if (this.beforePress) continue;
      if (screen.hasDraft) await this.restoreDraft(screen.draft);
      else if (isOver()) await this.resetComposer();
    }
  }

  /** Ctrl+C also empties the composer. Ctrl+Z undoes that, unless qwen has dropped its undo history. */
  private async restoreDraft(shown: string): Promise<void> {
    if (!(await this.awaitDraft(false))) return;
    await this.tmux.press('C-z');
    if (!(await this.awaitDraft(true))) await this.tmux.paste(shown);
  }

  /**
   * After an interrupt with no draft, qwen 0.24.4 takes the next draft for the interrupted prompt, and drops
   * the undo history when that is emptied. A draft of one character, deleted at once, uses that up.
   */
  private async resetComposer(): Promise<void> {
    const isEmpty = async () => {
      const { focus, hasDraft } = await this.look();
      return focus === 'composer' && !hasDraft;
    };
    if (!(await pollFor(isEmpty, { timeoutMs: REDRAW_WITHIN_MS, everyMs: 50 }))) return;
    await this.tmux.press('.');
    await this.awaitDraft(true);
    if ((await this.look()).draft === '.') await this.tmux.press('BSpace');
  }

  private awaitDraft(expected: boolean): Promise<boolean | undefined> {
    return pollFor(async () => (await this.look()).hasDraft === expected, { timeoutMs: REDRAW_WITHIN_MS, everyMs: 50 });
  }

  private async look() {
    return readScreen(await this.tmux.capture());
  }
}
