// Where a text has formulas. Prices, shell variables and patterns use the same signs, and stay text.
import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';

const TEX_SIGN = /\\[a-z]{2}|[=^]|_\{/i;
const PROSE = /\p{L}{3}|\s\p{L}{2}\s|\p{sc=Han}/u;
const isPlainlyTex = (source: string) => TEX_SIGN.test(source) || (!PROSE.test(source) && /[\p{L}\d]/u.test(source));

const IN_A_LINE = [
  { form: /(?<![\w$\\])\$\$([^$`]{1,2000})\$\$(?![\w$])/y, isDisplay: true, fits: isPlainlyTex },
  {
    form: /(?<![\w$\\])\$(?!\s)((?:[^$`\\]|\\.){1,1000})(?<!\s)\$(?![\w$({])/y,
    isDisplay: false,
    fits: (source: string) => /^[\p{L}\\]/u.test(source) || isPlainlyTex(source),
  },
  { form: /(?<![\w/\\])\\\(([^`]{1,1000}?)\\\)/y, isDisplay: false, fits: isPlainlyTex },
];
const BLOCK_ENDS: Record<string, string> = { $$: '$$', '\\[': '\\]' };

/** The formula that starts at this place of a line, if one does. */
export function formulaAt(line: string, at: number) {
  for (const { form, isDisplay, fits } of IN_A_LINE) {
    form.lastIndex = at;
    const [written, source = ''] = form.exec(line) ?? [];
    if (written && fits(source)) return { written, source, isDisplay };
  }
  return undefined;
}

function inlineFormula(state: StateInline, isSilent: boolean): boolean {
  const formula = formulaAt(state.src, state.pos);
  if (!formula || state.pos + formula.written.length > state.posMax) return false;
  if (!isSilent) {
    const token = state.push(formula.isDisplay ? 'display_formula' : 'formula', '', 0);
    [token.content, token.info] = [formula.source, formula.written];
  }
  state.pos += formula.written.length;
  return true;
}

/** Whole lines from `$$` to `$$`, or from `\[` to `\]`. Until its end is written, it is text. */
function blockFormula(state: StateBlock, first: number, end: number, isSilent: boolean): boolean {
  const lineAt = (line: number) =>
    state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]).trim();
  const closing = BLOCK_ENDS[lineAt(first).slice(0, 2)];
  if (!closing) return false;
  const lines: string[] = [];
  for (let line = first; line < end && !state.isEmpty(line); line++) {
    lines.push(lineAt(line));
    if (!lines.at(-1)!.includes(closing, line === first ? 2 : 0)) continue;
    const written = lines.join('\n');
    const source = written.slice(2, -2);
    if (written.indexOf(closing, 2) !== written.length - 2 || !(lines[0]!.length === 2 || isPlainlyTex(source))) break;
    if (isSilent) return true;
    Object.assign(state.push('display_formula', '', 0), { content: source, info: written });
    state.line = line + 1;
    return true;
  }
  return false;
}

/** Adds the tokens `formula` and `display_formula`. Their `content` is the TeX, and `info` all that was written. */
export function formulas(markdown: MarkdownIt): void {
  markdown.inline.ruler.before('escape', 'formula', inlineFormula);
  markdown.block.ruler.before('table', 'formula', blockFormula, { alt: ['paragraph', 'blockquote', 'list'] });
}
