import { pollFor } from '../base/timing.ts';
import type { Tmux } from '../tmux/tmux.ts';

/** What qwen's screen shows, as far as it matters for sending it input. Seen on qwen 0.24.4. */
export interface Screen {
  /** `unknown` covers a screen that is still being drawn, and the screen-reader layout. */
  focus: 'composer' | 'shell' | 'dialog' | 'unknown';
  busy: boolean;
  confirming: boolean;
  hasDraft: boolean;
  /** As shown: wrapped lines count as lines. */
  draft: string;
  /** Messages that were sent at the terminal wait for the turn to take them. */
  hasQueued: boolean;
  isVim: boolean;
  /** One more Ctrl+C would quit qwen. */
  armedToQuit: boolean;
}

const isRule = (line: string) => line.startsWith('─');
/** It counts seconds in any language. That of qwen 0.12.0 is a Braille dot at the left edge. */
const isSpinner = (line: string) => /\(\d[^()]*s · |^[\u2801-\u28ff] /.test(line);

export function readScreen({ title, lines }: { title: string; lines: string[] }): Screen {
  // The composer is the lowest pair of rules at the left edge; the transcript above it is indented.
  const bottom = lines.findLastIndex(isRule);
  const top = lines.slice(0, Math.max(bottom, 0)).findLastIndex(isRule);
  const composer = top < 0 ? [] : lines.slice(top + 1, bottom);
  const prompt = composer[0] ?? '';
  const footer = lines.slice(bottom < 0 ? -4 : bottom).join('\n');

  let focus: Screen['focus'] = 'unknown';
  if (/^(!|\(r:\))/.test(prompt) || footer.includes('shell mode enabled')) focus = 'shell';
  else if (/^\S/.test(prompt)) focus = 'composer';
  else if (lines.slice(-3).some((line) => /[╰└]─|^\s*│.*│\s*$/.test(line))) focus = 'dialog';

  // The placeholder stands two columns further right than typed text does.
  const isEmpty = composer.length === 1 && /^\S( {3}\S.*| *)$/.test(prompt);
  return {
    focus,
    // A setting can hide the title's mark, and an old qwen has none.
    busy: /^[◐✳]/.test(title) || lines.slice(Math.max(top - 2, 0), Math.max(top, 0)).some(isSpinner),
    confirming: title.startsWith('✳') || composer.length === 0,
    hasDraft: composer.length > 0 && !isEmpty,
    draft: isEmpty ? '' : composer.map((line) => line.slice(2).replace('\u200b', '').trimEnd()).join('\n'),
    hasQueued: footer.includes('⏳'),
    isVim: /-- (INSERT|NORMAL) --/.test(footer),
    armedToQuit: footer.includes('Ctrl+C'),
  };
}

/** Whether the screen passes `test` in time. */
export async function awaitScreen(tmux: Tmux, test: (screen: Screen) => boolean, timeoutMs = 5000): Promise<boolean> {
  return Boolean(await pollFor(async () => test(readScreen(await tmux.capture())), { timeoutMs, everyMs: 50 }));
}

/** A sub-agent's approval dialog: what it asks about, and the keys for "allow once" and "no". */
export interface AgentDialog {
  body: string;
  yes: string;
  no: string;
}

export function readAgentDialog(lines: string[]): AgentDialog | undefined {
  const start = lines.findLastIndex((line) => /^\s+Approval requested by /.test(line));
  const rows = lines.slice(start + 1).map((line) => line.replace(/[█│]\s*$/, '').trim());
  const question = rows.findLastIndex((row) => /^(› )?1\. /.test(row)) - 1;
  const digits = rows.slice(question + 1).flatMap((row) => /^(?:› )?(\d)\. /.exec(row)?.[1] ?? []);
  // A dialog takes the composer's place, so with a composer these words are only part of the transcript.
  if (start < 0 || question < 0 || digits.length < 2 || lines.slice(start).some(isRule)) return undefined;
  return {
    body: rows.slice(0, rows.slice(0, question + 1).findLastIndex(Boolean)).join('\n'),
    yes: '1',
    no: digits.at(-1) ?? '',
  };
}
