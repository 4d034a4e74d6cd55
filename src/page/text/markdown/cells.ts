// A table's row is cut at its pipes, but not at those in code or in a formula, and it loses no cell.
import type { MarkdownIt, StateCore } from 'markdown-it';
import { formulaAt } from './formulas.ts';

/** markdown-it has replaced every NUL of the text by then. */
const HIDDEN_PIPE = '\0';
const CODE = /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/y;
const BORDER = /(?<!\\)\|/g;

function spanAt(line: string, at: number): string | undefined {
  CODE.lastIndex = at;
  return CODE.exec(line)?.[0] ?? formulaAt(line, at)?.written;
}

function withPipesHidden(line: string): string {
  let done = '';
  while (done.length < line.length)
    done += spanAt(line, done.length)?.replaceAll(BORDER, HIDDEN_PIPE) ?? line[done.length];
  return done;
}

/** What a row has beyond the head's columns goes into its last cell. */
function keepSurplus({ tokens, src }: StateCore): void {
  const lines = src.split('\n');
  let [line, count] = ['', 0];
  tokens.forEach(({ type, map }, index) => {
    if (type === 'tr_open') [line, count] = [lines[map?.[0] ?? -1] ?? '', 0];
    if (type === 'td_open') count++;
    if (type !== 'tr_close' || count === 0) return;
    const cells = line.replace(/^[\s>]*\|?/, '').split(BORDER);
    const surplus = cells.slice(count).filter((cell) => cell.trim());
    const last = tokens[index - 2]!;
    last.content = [last.content, ...surplus.map((cell) => cell.trim())].join(' | ');
  });
}

export function cells({ core }: MarkdownIt): void {
  core.ruler.before('block', 'hide_pipes', (state) => {
    const lines = state.src.split('\n');
    state.src = lines.map((line) => (line.includes('|') ? withPipesHidden(line) : line)).join('\n');
  });
  core.ruler.before('inline', 'show_pipes', (state) => {
    keepSurplus(state);
    const shown = (text: string) => text.replaceAll(HIDDEN_PIPE, '|');
    for (const token of state.tokens) [token.content, token.info] = [shown(token.content), shown(token.info)];
  });
}
