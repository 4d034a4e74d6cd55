import stringWidth from 'fast-string-width';

const BOX_TOP = /^([^│]*?)([╭┌]─+)/;

const isRule = (line: string) => /^ {0,2}─{3}/.test(line);

/** The part of `line` from the column `from` up to the column `to`. */
function between(line: string, from: number, to: number): string {
  let column = 0;
  const isWithin = (char: string) => (column += stringWidth(char)) > from && column <= to;
  return [...line].filter(isWithin).join('');
}

/** The rows of the lowest outer box. It can float over the transcript, and its end can be cut off. */
function withinBox(lines: string[]): string[] | undefined {
  const top = lines.findLastIndex((line) => BOX_TOP.test(line));
  if (top < 0) return undefined;
  const [, before = '', edge = ''] = BOX_TOP.exec(lines[top] ?? '') ?? [];
  const left = stringWidth(before);
  const rows = lines.slice(top + 1).map((line) => between(line, left, left + edge.length));
  const end = rows.findIndex((row) => !row.startsWith('│'));
  return end < 0 ? rows : rows.slice(0, end);
}

/** What a command that recorded no output left on the screen: its dialog, or the lines under its echo. */
export function outputOnScreen(command: string, lines: string[], isDialog: boolean): string {
  const echo = lines.findLastIndex((line) => line.trim() === `> ${command.trim()}`);
  if (echo < 0 && !isDialog) return '';
  const rest = lines.slice(echo + 1);
  // The composer, with the user's draft, is between the lowest pair of rules.
  const composer = rest.flatMap((line, at) => (isRule(line) ? [at] : [])).slice(-2)[0];
  return ((isDialog ? withinBox(lines) : undefined) ?? rest.slice(0, composer))
    .map((line) => line.replaceAll(/^\s*│? ?|[\s│█]*$|[╭┌╰└]?─{3,}[╮┐╯┘]?/g, ''))
    .join('\n')
    .replaceAll(/\n{3,}/g, '\n\n')
    .trim();
}

/** All that follows the mark of the latest prompt in the transcript. */
export function sinceLastPrompt(history: string): string {
  const [, ...prompts] = history.split(/^ {2}> /m);
  return prompts.at(-1) ?? '';
}
