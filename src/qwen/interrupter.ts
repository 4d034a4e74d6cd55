import { setTimeout as sleep } from 'node:timers/promises';
import { pollFor } from '../base/timing.ts';
import { inFlight } from '../session/queue.ts';
import type { SessionState } from '../session/state.ts';
import type { Tmux } from '../tmux/tmux.ts';
import type { Adapter } from './adapter.ts';
import { awaitScreen, readScreen, type Screen } from './screen.ts';

/** Two presses of Ctrl+C within a second quit qwen. */
const KEY_SPACING_MS = 1300;
const MAX_PRESSES = 10;
const EFFECT_WITHIN_MS = 6000;
const STEADY_WITHIN_MS = 2000;
const LOOKS_APART_MS = 50;

/**
 * Stops the running turn with Ctrl+C. Outside a dialog, Escape will not do: it is ignored while the composer holds
 * text, and opens the rewind dialog when pressed twice.
 */
export class Interrupter {
  private pressedAt = 0;
  private running = Promise.resolve();

  constructor(
    private readonly state: SessionState,
    private readonly tmux: Tmux,
    private readonly adapter: Adapter,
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
      await this.tmux.press(...this.keysFor(screen));
      // A busy qwen reads keys late. The next press waits for this one's effect, or both could count as a pair.
      await pollFor(() => isOver() || this.state.approvals.length < open, { timeoutMs: EFFECT_WITHIN_MS });
      this.pressedAt = Date.now();
      await this.adapter.afterStopKeys?.(screen);
    }
  }

  /** A capture can catch qwen halfway through a redraw, with no draft in sight. So two in a row must agree. */
  private async look(): Promise<Screen> {
    const gist = (screen: Screen) => JSON.stringify({ ...screen, draft: '' });
    let last = readScreen(await this.tmux.capture());
    const isSteady = (screen: Screen) => {
      const agrees = gist(screen) === gist(last);
      last = screen;
      return agrees && (screen.focus === 'composer' || screen.focus === 'shell' || this.isAtApproval(screen));
    };
    await sleep(LOOKS_APART_MS);
    await awaitScreen(this.tmux, isSteady, STEADY_WITHIN_MS);
    return last;
  }

  private isAtApproval({ confirming }: Screen): boolean {
    return confirming && this.state.approvals.some(({ background }) => !background);
  }

  private keysFor(screen: Screen): string[] {
    if (this.adapter.stopKeys) return this.adapter.stopKeys(screen);
    // An approval hides the composer, where Ctrl+C would discard a draft with no way to undo it.
    if (this.isAtApproval(screen)) return ['Escape'];
    // Outside vim mode, Ctrl+C also discards the draft and the messages queued at the terminal. Its undo
    // goes in the same write, so that no key of a person who is typing can come between the two.
    return (screen.hasDraft || screen.hasQueued) && !screen.isVim ? ['C-c', 'C-z'] : ['C-c'];
  }
}
