// Makes a file's patch into lines to draw, with their syntax and their changed words. It is fetched at its first use.
import { diffArrays } from 'diff';
import type { FilePatch } from '../../wire/review.ts';
import type { Highlight } from './markdown/html.ts';

/** A longer line, as in a minified file, gets neither colours nor changed words. */
const MAX_PAINTED_CHARS = 2000;
const MAX_COMPARED_LINES = 40;
const MAX_WORD_EDITS = 100;
/** Where less of two lines is the same, marks would cover nearly all of both. */
const LEAST_SHARE_KEPT = 0.35;
const ESCAPES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'" };

export interface Line {
  kind: 'added' | 'removed' | 'same';
  text: string;
  /** Its numbers in the two versions, 0 where it is missing. */
  before: number;
  after: number;
  /** The line that it replaces, or that replaces it. */
  partner?: Line;
  lacksNewline?: boolean;
}

/** A hunk, or the unchanged lines between two. Those are empty if the file is too large to come whole. */
export interface Stretch {
  isGap: boolean;
  lines: Line[];
  /** git's name for where the next hunk is, such as a function's head. */
  heading?: string;
}

export interface Piece {
  text: string;
  syntax?: string;
  isChanged?: boolean;
}

export interface Patch {
  stretches: Stretch[];
  piecesOf: (line: Line) => Piece[];
}

const wordsOf = (text: string) => text.match(/\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}_])+|\s+|./gsu) ?? [];

/** The share of their words that two lines have in common. */
function likeness(one: Line, other: Line): number {
  const [a, b] = [one, other].map(({ text }) => wordsOf(text.slice(0, MAX_PAINTED_CHARS)));
  const all = new Set([...a!, ...b!]).size;
  return (new Set(a).size + new Set(b).size - all) / (all || 1);
}

/** Each line of the shorter side gets the most alike of the other's that keeps the order. */
function pair(removed: Line[], added: Line[]): void {
  const [few, many] = removed.length < added.length ? [removed, added] : [added, removed];
  let next = 0;
  few.forEach((line, index) => {
    const slack = many.length > MAX_COMPARED_LINES ? 0 : many.length - next - (few.length - index);
    const scores = slack > 0 ? many.slice(next, next + slack + 1).map((other) => likeness(line, other)) : [0];
    next += scores.indexOf(Math.max(...scores));
    const partner = many[next++]!;
    [line.partner, partner.partner] = [partner, line];
  });
}

function pairUp(lines: Line[]): void {
  let run: Record<'removed' | 'added', Line[]> = { removed: [], added: [] };
  for (const line of [...lines, undefined]) {
    if (line && line.kind !== 'same') run[line.kind].push(line);
    else {
      pair(run.removed, run.added);
      run = { removed: [], added: [] };
    }
  }
}

function stretchesOf(patch: string[], whole: string[] | undefined): Stretch[] {
  const stretches: Stretch[] = [];
  let [before, after] = [1, 1];
  function addGap(end: number, heading?: string) {
    if (end <= after) return;
    const texts = whole?.slice(after - 1, end - 1) ?? [];
    const lines = texts.map((text, at): Line => ({ kind: 'same', text, before: before + at, after: after + at }));
    stretches.push({ isGap: true, lines, heading });
  }
  for (const row of patch) {
    const [, from, fromCount, to, toCount, heading] = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@ ?(.*)/.exec(row) ?? [];
    const [lines = [], text] = [stretches.at(-1)?.lines, row.slice(1)];
    if (from) {
      // An empty side is named by the line before it.
      const start = Number(to) + Number(toCount === ',0');
      addGap(start, heading);
      [before, after] = [Number(from) + Number(fromCount === ',0'), start];
      stretches.push({ isGap: false, lines: [] });
    } else if (row.startsWith('+')) lines.push({ kind: 'added', text, before: 0, after: after++ });
    else if (row.startsWith('-')) lines.push({ kind: 'removed', text, before: before++, after: 0 });
    else if (row.startsWith('\\')) Object.assign(lines.at(-1) ?? {}, { lacksNewline: true });
    else lines.push({ kind: 'same', text, before: before++, after: after++ });
  }
  for (const { lines } of stretches) pairUp(lines);
  if (whole && stretches.length > 0) addGap(whole.length + 1);
  return stretches;
}

/** The pieces of each line of highlight.js's output, whose spans may reach over several lines. */
function linesOfHtml(html: string): Piece[][] {
  const [lines, open]: [Piece[][], string[]] = [[[]], []];
  for (const [token, syntax] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (syntax !== undefined) open.push(syntax);
    else if (token === '</span>') open.pop();
    else if (token === '\n') lines.push([]);
    else lines.at(-1)!.push({ text: token.replaceAll(/&[#\w]+;/g, (name) => ESCAPES[name]!), syntax: open.at(-1) });
  }
  return lines;
}

/** The line in stretches that are changed or not. */
function changedWords({ kind, text, partner }: Line): Piece[] {
  if (!partner || partner.text.length > MAX_PAINTED_CHARS) return [{ text }];
  const [from, to] = kind === 'removed' ? [text, partner.text] : [partner.text, text];
  const parts = diffArrays(wordsOf(from), wordsOf(to), { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const same = parts.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join('');
  const shorter = Math.min(from.trim().length, to.trim().length);
  if (parts.length === 0 || same.trimStart().length < LEAST_SHARE_KEPT * shorter) return [{ text }];
  return parts
    .filter((part) => (kind === 'removed' ? !part.added : !part.removed))
    .map(({ value, added, removed }) => ({ text: value.join(''), isChanged: added || removed }));
}

/** Cuts one text at the borders of both lists. */
function overlaid(coloured: Piece[], words: Piece[]): Piece[] {
  const pieces: Piece[] = [];
  let [index, used] = [0, 0];
  for (const word of words) {
    for (let rest = word.text; rest;) {
      const { text, syntax } = coloured[index]!;
      const length = Math.min(rest.length, text.length - used);
      pieces.push({ text: rest.slice(0, length), syntax, isChanged: word.isChanged });
      [rest, used] = [rest.slice(length), used + length];
      if (used === text.length) [index, used] = [index + 1, 0];
    }
  }
  return pieces;
}

const linesOf = (text: string) => (text ? text.replace(/\n$/, '').split('\n') : []);

export function readPatch(given: FilePatch, language: string, highlight: Highlight): Patch {
  // A carriage return is shown only where some lines lack it, since it may then be the change itself.
  const isAllCrlf = !/(?:^|\n)[-+ ](?:[^\n]*[^\r\n])?\n(?!\\)/.test(given.patch);
  const shown = (text: string) => text.replaceAll('\r\n', isAllCrlf ? '\n' : '␍\n');
  const whole = given.after === null ? undefined : linesOf(shown(given.after));
  const painted: { before?: Piece[][]; after?: Piece[][] } = {};

  function colour(line: Line): Piece[] {
    const side = line.after ? 'after' : 'before';
    // Only the whole file tells whether a line is within a comment or a string. A huge one is painted line by line.
    const inFile = (painted[side] ??= linesOfHtml(highlight(shown(given[side] ?? ''), language)))[line[side] - 1];
    const fits = (pieces: Piece[] = []) => pieces.map(({ text }) => text).join('') === line.text && pieces;
    return fits(inFile) || fits(linesOfHtml(highlight(line.text, language))[0]) || [{ text: line.text }];
  }

  return {
    stretches: stretchesOf(linesOf(shown(given.patch)), whole),
    piecesOf: (line) =>
      line.text.length > MAX_PAINTED_CHARS ? [{ text: line.text }] : overlaid(colour(line), changedWords(line)),
  };
}
