import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Conversation } from '../../data/conversation.ts';
import { loadEarlier, MOST_ITEMS } from '../../data/feed.ts';
import { reveal } from './found.tsx';

/** Only this many rows are in the document, until the reader asks for others. */
const ROWS_AT_ONCE = 120;
const ROWS_BEFORE_MATCH = 10;
const NEAR_END_PX = 40;

/** The first row stays put while the reader is away from the end, so that the text does not move. */
interface Held {
  firstId: string;
  count: number;
}

/** Which rows of a transcript are drawn, and where it is scrolled to. */
export function useWindow(conversation: Conversation) {
  const scroller = useRef<HTMLDivElement>(null);
  const scroll = useRef({ top: 0, isFollowing: true, keepFromEnd: 0, seeksMatch: false }).current;
  const [held, setHeld] = useState<Held>();
  const { length } = conversation.rows;
  const start = Math.max(0, held ? conversation.indexOf(held.firstId) : length - ROWS_AT_ONCE);
  const end = Math.min(length, start + (held?.count ?? Infinity));
  const isNearEnd = (box: Element) =>
    end === length && box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;

  function place() {
    const box = scroller.current;
    if (!box) return;
    const match = scroll.seeksMatch && box.querySelector('.found');
    if (match) reveal(match);
    else if (scroll.keepFromEnd) box.scrollTop = box.scrollHeight - scroll.keepFromEnd;
    else if (scroll.isFollowing) box.scrollTop = box.scrollHeight;
    Object.assign(scroll, { keepFromEnd: 0, top: box.scrollTop, seeksMatch: scroll.seeksMatch && !match });
  }

  function hold(first: number | undefined, count = held?.count ?? Infinity) {
    const firstId = first === undefined ? undefined : conversation.rows[Math.max(0, first)]?.item.id;
    scroll.isFollowing = firstId === undefined;
    setHeld(firstId === undefined ? undefined : { firstId, count });
  }

  useLayoutEffect(place);
  useLayoutEffect(() => hold(undefined), [conversation.sentCount]);
  useEffect(() => {
    const observer = new ResizeObserver(place);
    for (const element of [scroller.current!, scroller.current!.firstElementChild!]) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return {
    scroller,
    start,
    end,
    isHeld: held !== undefined,
    showNewest: () => hold(undefined),
    showLater: () => hold(start, end + ROWS_AT_ONCE < length ? end - start + ROWS_AT_ONCE : Infinity),
    showEarlier: async () => {
      const firstId = conversation.rows[start]?.item.id ?? '';
      hold(start);
      if (start < ROWS_AT_ONCE && conversation.hasEarlier) await loadEarlier(conversation);
      const first = conversation.indexOf(firstId);
      scroll.keepFromEnd = scroller.current!.scrollHeight - scroller.current!.scrollTop;
      hold(first - ROWS_AT_ONCE, (held?.count ?? Infinity) + Math.min(first, ROWS_AT_ONCE));
    },
    showItem: async (itemId: string) => {
      while (conversation.indexOf(itemId) < 0 && conversation.hasEarlier) await loadEarlier(conversation, MOST_ITEMS);
      const index = conversation.indexOf(itemId);
      if (index < 0) return;
      conversation.folds.set(conversation.rows[index]!.item.id, true);
      scroll.seeksMatch = true;
      hold(index - ROWS_BEFORE_MATCH, index + ROWS_AT_ONCE < conversation.rows.length ? ROWS_AT_ONCE : Infinity);
    },
    onScroll: () => {
      const box = scroller.current!;
      if (isNearEnd(box)) {
        if (box.scrollTop > scroll.top) hold(undefined);
      } else if (box.scrollTop < scroll.top) hold(start);
      if (!scroll.isFollowing) scroll.top = box.scrollTop;
    },
    /** A fold that is opened stays where it is, even if it pushes the end out of view. */
    onClick: ({ target }: MouseEvent) => {
      if (!(target instanceof Element) || !target.closest('summary') || !scroll.isFollowing) return;
      scroll.isFollowing = false;
      setTimeout(() => scroller.current && hold(isNearEnd(scroller.current) ? undefined : start), 100);
    },
  };
}
