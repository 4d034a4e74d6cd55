import type { CallDialog } from '../../inside/contract.ts';
import { findComposer, isRule, type Box, type FoundBox } from './composer.ts';
import { readFooter, type Footer } from './footer.ts';
import { unstyled } from './styles.ts';

export type Composer = Box & Footer;

/**
 * What has the keyboard. `approval` is any question on a call. `unknown` is all that shows no sign of these, such as
 * an editor or a screen that is still being drawn.
 */
type Focus = Composer | { kind: 'approval' | 'dialog' | 'unknown' };

/** What qwen shows, as far as it matters for sending it input. Only the guard can tell which `dialogs` are open. */
export type Screen = Focus & { busy: boolean; dialogs: CallDialog[] };

export interface Capture {
  title: string;
  /** With the escape sequences of their styles. */
  lines: string[];
}

/** It counts seconds in any language. That of qwen 0.12.0 is a Braille dot at the left edge. */
const isSpinner = (line: string) => /\(\d[^()]*s · [^()]*\)$|^[\u2801-\u28ff] /.test(line);
/** Beside a long phrase, the spinner's count wraps in a column of its own at the right edge. */
const WRAPPED_COUNT = /\(\d[^()\n]*(?:\n[ .]{20}[^()\n]*)+\)$/gm;
/** In the composer's place while qwen waits for an answer, the spinner stands still on this dot. */
const isWaitMark = (line: string) => /^ {0,2}⠏ /.test(line);
const isOption = (line: string) => /^\W*[2-9]\. /.test(line);
/** Queued messages stand between the spinner and the composer, and sub-agents are listed under all else. */
const NEARBY_ROWS = 10;

const endsInBox = (lines: string[]) => lines.slice(-3).some((line) => /[╰└]─|^\s*│.*│\s*$/.test(line));
/** A dialog can also float above a composer that takes no keys, which has this mark. */
const endsInDeadComposer = (lines: string[]) => /^\s*❯/.test(lines.at(-2) ?? '') && isRule(lines.at(-1)?.trim() ?? '');
/** A screen reader's dialog has no box. */
const endsInKeyHints = (lines: string[]) => /\bEnter\b.*\bEsc\b/.test(lines.at(-1) ?? '');

function isWaitingForAnswer(lines: string[]): boolean {
  // A screen reader gets the same word for each spinner, so the options must show too.
  const isSpoken = lines.slice(-2).some((line) => line.startsWith('loading ')) && lines.some(isOption);
  const waitAt = lines.findLastIndex(isWaitMark);
  return isSpoken || (waitAt >= Math.max(0, lines.length - NEARBY_ROWS) && !lines.slice(waitAt).some(isRule));
}

function dialogOn(lines: string[]): Focus {
  if (isWaitingForAnswer(lines)) return { kind: 'approval' };
  return { kind: [endsInBox, endsInDeadComposer, endsInKeyHints].some((test) => test(lines)) ? 'dialog' : 'unknown' };
}

function composerScreen({ box, above, rule, footer: rows }: FoundBox): Composer & { busy: boolean } {
  const footer = readFooter(rows, rule);
  const unwrapped = above.join('\n').replaceAll(WRAPPED_COUNT, (count) => count.replaceAll(/\n[ .]+/g, ' '));
  const nearby = unwrapped.split('\n').slice(footer.hasQueued ? -NEARBY_ROWS : -2);
  return { ...box, ...footer, busy: nearby.some(isSpinner) };
}

/** Reads the looks that qwen is known to have, for one whose guard gives no view from within. */
export function readScreen({ title, lines: styled }: Capture): Screen {
  const all = styled.map(unstyled);
  const lines = all.slice(0, all.findLastIndex(Boolean) + 1);
  const found = findComposer(lines, styled);
  const focus = found ? composerScreen(found) : { ...dialogOn(lines), busy: false };
  // A setting can hide the title's mark, and an old qwen has none.
  return { ...focus, busy: focus.busy || /^[◐✳]/.test(title), dialogs: [] };
}

/** The composer, in either of its modes, if it has the keyboard. */
export function composerOf(screen: Screen): Composer | undefined {
  return screen.kind === 'composer' || screen.kind === 'shell' ? screen : undefined;
}

/** The same, while qwen is not at work. */
export const idleComposerOf = (screen: Screen) => (screen.busy ? undefined : composerOf(screen));

/** The composer of an idle qwen, if it is empty and not in shell mode. Ending qwen then loses nothing on the screen. */
export const bareComposerOf = (screen: Screen): Composer | undefined =>
  screen.kind === 'composer' && !screen.busy && !screen.hasDraft ? screen : undefined;

/** Whether a question on a call has the keyboard. */
export const isAsking = ({ kind }: Screen) => kind === 'approval';
