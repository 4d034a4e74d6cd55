import { PROMPT_LABELS, SHELL_LABELS } from './labels.ts';
import { coloursOf } from './styles.ts';

/** The box in which a prompt is typed. */
export interface Box {
  /** In `shell`, whatever is submitted runs as a shell command. */
  kind: 'composer' | 'shell';
  hasDraft: boolean;
  /** As shown: wrapped lines count as lines. */
  draft: string;
}

/** A composer, with the lines in which its spinner and its footer would be. */
export interface FoundBox {
  box: Box;
  above: string[];
  /** The lower rule, in which the approval mode can stand. */
  rule: string;
  footer: string[];
}

export const isRule = (line: string) => line.startsWith('─');

const MARGIN = 2;
const MAX_FOOTER_ROWS = 6;
const MARK = /^(?:[>*]|(?<shell>!|\(r:\) ))(?: |$)/;
const SPOKEN_MARK = new RegExp(`^(?:(?:[>*] |${PROMPT_LABELS})|(?<shell>${SHELL_LABELS}|\\(r:\\)  )) `);

/** `styled` has the same lines as `lines`, with their styles. */
export function findComposer(lines: string[], styled: string[]): FoundBox | undefined {
  const last = lines.findLastIndex(isRule);
  // With --screen-reader, the composer is all that follows the lowest rule, and the footer is somewhere above.
  const spoken = last < 0 ? undefined : readBox(lines.slice(last + 1), coloursOf(styled[last + 1] ?? ''), SPOKEN_MARK);
  if (spoken) return { box: spoken, above: lines.slice(0, last), rule: '', footer: lines.slice(0, last) };
  return boxBetweenRules(lines, styled, 0) ?? boxBetweenRules(lines, styled, MARGIN);
}

/** The composer is between the lowest pair of rules, at the left edge or behind qwen's margin. */
function boxBetweenRules(all: string[], styled: string[], margin: number): FoundBox | undefined {
  const lines = all.map((line) => line.slice(margin));
  const last = lines.findLastIndex(isRule);
  const top = lines.slice(0, Math.max(last, 0)).findLastIndex(isRule);
  // The transcript has the same margin, and can hold such rules.
  if (top < 0 || (margin > 0 && lines.length - last > MAX_FOOTER_ROWS)) return undefined;
  // A colour holds across lines until another is set.
  const ruleColour = coloursOf(styled.slice(0, top + 1).join('')).at(-1);
  const box = readBox(lines.slice(top + 1, last), coloursOf(styled[top + 1] ?? '').slice(margin), MARK, ruleColour);
  return box && { box, above: all.slice(0, top), rule: lines[last] ?? '', footer: all.slice(last + 1) };
}

function readBox(
  [first = '', ...more]: string[],
  colours: string[],
  mark: RegExp,
  ruleColour?: string,
): Box | undefined {
  const match = mark.exec(first);
  if (!match) return undefined;
  const start = match[0].length;
  const rows = [first.slice(start), ...more.map((line) => line.slice(mark === MARK ? 2 : 0))];
  const isEmpty = (rows.length === 1 && rows[0] === '') || isPlaceholder(rows, colours.slice(start), ruleColour);
  return {
    kind: match.groups?.shell ? 'shell' : 'composer',
    hasDraft: !isEmpty,
    draft: isEmpty ? '' : rows.map((row) => row.replace('\u200b', '').trimEnd()).join('\n'),
  };
}

/**
 * qwen's own hint is indented. A follow-up suggestion differs from a draft only in colour: it is grey but for the
 * letter under the cursor. Without the focus there is no cursor, and the rules have the same grey.
 * A cursor at the end of a draft has a zero-width space after it.
 */
function isPlaceholder(rows: string[], [first, second]: string[], ruleColour?: string): boolean {
  if (rows.join('').includes('\u200b')) return false;
  return /^ {2}\S/.test(rows[0] ?? '') || (first ? first === ruleColour : Boolean(second));
}
