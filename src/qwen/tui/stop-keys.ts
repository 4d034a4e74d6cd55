import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionState } from '../../core/state.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { pasteLostDraft } from './lost-draft.ts';
import { composerOf, isAsking, type Screen } from './screen/screen.ts';
import type { Tui } from './tui.ts';

/** Two presses of Ctrl+C that qwen reads within a second quit it. */
const KEY_SPACING_MS = 1300;
const EFFECT_WITHIN_MS = 4000;

/** The keys that stop a turn, given the screen just before. */
export type KeysFor = (screen: Screen) => string[];

/** Presses a Stop's keys, and never while qwen may still have to read the last ones. */
export class StopKeys {
  /** The latest turn that got a key. */
  pressedFor: number | undefined;
  private hasHadEffect: (() => boolean) | undefined;
  private readAt = 0;

  constructor(
    private readonly state: SessionState,
    private readonly tui: Tui,
    private readonly dialect: Dialect,
    /** In basic mode, which looks after the draft itself. */
    private readonly basicKeys?: KeysFor,
  ) {}

  /** Presses once, if turn `id` still runs and `target` finds a screen for it. Resolves when qwen has read the key. */
  press(id: number, target: () => Promise<Screen | undefined>): Promise<void> {
    const isOver = () => this.state.turn?.id !== id;
    return this.tui.withKeyboard(async (keyboard) => {
      // A key whose command failed may still have reached tmux.
      await this.awaitEffect();
      await sleep(Math.max(0, this.readAt + KEY_SPACING_MS - Date.now()));
      const screen = await target();
      if (!screen || isOver()) return;
      const open = this.state.approvals.length;
      this.hasHadEffect = () => isOver() || this.state.approvals.length < open;
      this.pressedFor = id;
      await keyboard.press(...(this.basicKeys?.(screen) ?? keysFor(screen, this.dialect)));
      await this.awaitEffect();
      if (this.dialect.draftAtStop === 'lost' && !this.basicKeys) await pasteLostDraft(this.tui, keyboard, screen);
    });
  }

  private async awaitEffect(): Promise<void> {
    if (!this.hasHadEffect) return;
    await this.tui.until(this.hasHadEffect, EFFECT_WITHIN_MS);
    [this.hasHadEffect, this.readAt] = [undefined, Date.now()];
  }
}

/** In the composer, Escape will not do: it is ignored while there is text, and opens a dialog when pressed twice. */
function keysFor(screen: Screen, { draftAtStop }: Dialect): string[] {
  // An approval hides the composer, where Ctrl+C would discard a draft with no way to undo it.
  if (isAsking(screen)) return ['Escape'];
  // Outside vim mode, Ctrl+C can also discard the draft and the messages queued at the terminal. Its undo
  // goes in the same write, so that no key of a person who is typing can come between the two.
  const { hasDraft, hasQueued, isVim } = composerOf(screen) ?? {};
  return (hasDraft || hasQueued) && !isVim && draftAtStop !== 'kept' ? ['C-c', 'C-z'] : ['C-c'];
}
