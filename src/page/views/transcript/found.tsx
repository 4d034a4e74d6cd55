// The row that a search led to. The words that were sought come with its link.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { placesOf, termsOf } from '../../../wire/finding.ts';
import { hrefOf } from '../../data/route.ts';
import { IsShownWhole } from '../parts/text.tsx';

const MARKS = 'sought';
const MOST_MARKS = 200;

export const hrefOfHit = (id: string, item: string, words: string) =>
  item ? `${hrefOf({ id, item })}&${String(new URLSearchParams({ words }))}` : hrefOf({ id });

const soughtWords = () => new URLSearchParams(location.hash.slice(1)).get('words') ?? '';

/** Highlighted code cuts a word into several nodes, so the words are sought in all of a row's text. */
function rangesIn(row: Element, terms: string[]): Range[] {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; start: number }[] = [];
  let [text, block] = ['', row];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const own = node.parentElement!.closest('p, pre, div, td, th, li, summary, small')!;
    if (own !== block || node.previousSibling?.nodeName === 'BR') [text, block] = [`${text}\n`, own];
    pieces.push({ node, start: text.length });
    text += node.textContent;
  }
  const pointAt = (offset: number, isEnd: boolean) => {
    const { node, start } = pieces.findLast((piece) => piece.start + Number(isEnd) <= offset)!;
    return [node, offset - start] as const;
  };
  const ranges: Range[] = [];
  for (const [start, end] of placesOf(terms, text)) {
    const range = new Range();
    range.setStart(...pointAt(start, false));
    range.setEnd(...pointAt(end, true));
    if (ranges.push(range) === MOST_MARKS) break;
  }
  return ranges;
}

/** The marks are the browser's highlights, which leave the row's own nodes as they are. */
export function Found({ children }: { children: ComponentChildren }) {
  const row = useRef<HTMLDivElement>(null);
  const words = soughtWords();
  useLayoutEffect(() => {
    if (!('highlights' in CSS)) return;
    const mark = () => CSS.highlights.set(MARKS, new Highlight(...rangesIn(row.current!, termsOf(words))));
    const observer = new MutationObserver(mark);
    observer.observe(row.current!, { childList: true, characterData: true, subtree: true });
    mark();
    return () => {
      observer.disconnect();
      CSS.highlights.delete(MARKS);
    };
  }, [words]);
  return (
    <div class="found" ref={row}>
      <IsShownWhole.Provider value>{children}</IsShownWhole.Provider>
    </div>
  );
}

/** Brings the row into view, and in a long one its first mark, through every box that scrolls around that. */
export function reveal(row: Element): void {
  row.scrollIntoView({ block: row.clientHeight > innerHeight / 2 ? 'start' : 'center' });
  const [first] = rangesIn(row, termsOf(soughtWords()));
  if (!first) return;
  for (let box = first.startContainer.parentElement; box; box = box.parentElement) {
    const [mark, { top, bottom }] = [first.getBoundingClientRect(), box.getBoundingClientRect()];
    if (mark.height > 0 && (mark.top < top || mark.bottom > bottom)) box.scrollTop += mark.top - (top + bottom) / 2;
  }
}
