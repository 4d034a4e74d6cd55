// Standard Markdown takes characters out of paths, patterns and names. qwen's terminal reads less as markup, and so do we.
import type { MarkdownIt, StateCore, StateInline } from 'markdown-it';

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff65]/u;

/** A backslash is a character like any other, except that it keeps a dollar from starting a formula. */
function escapedDollar(state: StateInline, isSilent: boolean): boolean {
  if (!state.src.startsWith('\\$', state.pos)) return false;
  if (!isSilent) state.pending += '$';
  state.pos += 2;
  return true;
}

/** `handlers[name](event)` is no link. */
function indexBracket(state: StateInline, isSilent: boolean): boolean {
  if (state.src[state.pos] !== '[' || !/[a-z\d\]]/i.test(state.src.charAt(state.pos - 1))) return false;
  if (!isSilent) state.pending += '[';
  state.pos += 1;
  return true;
}

/** No mark pairs up with one in another line. */
function parseEachLine({ tokens, md, env, Token }: StateCore): void {
  for (const block of tokens.filter(({ type }) => type === 'inline'))
    block.children = block.content.split('\n').flatMap((line, index) => {
      const parsed: typeof tokens = [];
      md.inline.parse(line.trim(), md, env, parsed);
      return index > 0 ? [new Token('hardbreak', 'br', 0), ...parsed] : parsed;
    });
}

/** A star or an underscore within a word or a path is no emphasis, and `__name__` is a name. */
function narrowEmphasis({ inline }: MarkdownIt): void {
  inline.State = class extends inline.State {
    override scanDelims(start: number, canSplitWord: boolean) {
      const { length, ...standard } = super.scanDelims(start, canSplitWord);
      const [before, after] = [this.src.slice(Math.max(0, start - 2), start), this.src.slice(start + length)];
      const [mark, last, next] = [this.src[start], before.slice(-1), after.charAt(0)];
      // Chinese has no space to put after the punctuation that ends a bold phrase.
      const isUnspaced = mark !== '_' && UNSPACED.test(last + next);
      let [can_open, can_close] = isUnspaced
        ? [/\S/.test(next), /\S/.test(last)]
        : [standard.can_open, standard.can_close];
      if (length === 1) {
        can_open &&= !/[\w/\\]$|\S\.$/.test(before) && (mark !== '_' || /^[^_]+_(?!\w)/.test(after));
        can_close &&= !/^(\w|[./\\]\S)/.test(after) && !/[/\\]/.test(last);
      } else if (mark === '_' || /^[/\\]{2}$/.test(last + next)) can_open = can_close = false;
      else can_open &&= !/^\w\w$/.test(last + next);
      return { length, can_open, can_close };
    }
  };
}

/** `## C #` keeps its last sign, and each item of a list its own number or sign. */
function keepMarks({ tokens, src }: StateCore): void {
  const lines = src.split('\n');
  tokens.forEach((token, index) => {
    const words = tokens[index + 1];
    if (token.type === 'heading_open' && words && token.map)
      words.content = lines[token.map[0]]?.replace(/^[^#]*#+/, '').trim() ?? '';
    if (token.type === 'list_item_open' && (token.info || token.markup === '+'))
      token.attrSet('style', `list-style-type:'${token.info}${token.markup} '`);
  });
}

export function literal(markdown: MarkdownIt): void {
  markdown.disable(['entity', 'reference', 'lheading', 'autolink']);
  markdown.normalizeLinkText = (address) => address;
  markdown.inline.ruler.at('escape', escapedDollar);
  markdown.inline.ruler.before('link', 'index_bracket', indexBracket);
  markdown.core.ruler.before('inline', 'keep_marks', keepMarks);
  markdown.core.ruler.at('inline', parseEachLine);
  narrowEmphasis(markdown);
}
