import type { Tmux } from '../../tmux/tmux.ts';
import { awaitScreen, type Screen } from '../screen.ts';

const GONE_WITHIN_MS = 1500;

/** Until its first dialog, qwen 0.21.2 drops the undo history at a Stop. What the screen showed is all that is left. */
export async function pasteLostDraft(tmux: Tmux, { hasDraft, draft }: Screen): Promise<void> {
  const isGone = (now: Screen) => now.focus === 'composer' && !now.hasDraft;
  if (hasDraft && (await awaitScreen(tmux, isGone, GONE_WITHIN_MS))) await tmux.paste(draft);
}
