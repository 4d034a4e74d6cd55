import { composerOf, idleComposerOf, type Screen } from './screen/screen.ts';
import type { Keyboard, Tui } from './tui.ts';

const STOPPED_WITHIN_MS = 1500;

/** For a qwen that drops the undo history at a Stop. What the composer showed is all that is left. */
export async function pasteLostDraft(tui: Tui, keyboard: Keyboard, before: Screen): Promise<void> {
  const composer = composerOf(before);
  if (!composer?.hasDraft) return;
  // Only the first screen after the Stop counts. A draft that goes later was sent or erased by a person.
  const after = await tui.until(idleComposerOf, STOPPED_WITHIN_MS);
  if (after?.kind === 'composer' && !after.hasDraft) await keyboard.paste(composer.draft);
}
