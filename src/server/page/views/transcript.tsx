import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Conversation } from '../conversation.ts';
import type { Session } from '../shapes.ts';
import { hasEnded, stateOf } from '../wording.ts';
import { ItemRow, Prompt, Reply, Thinking } from './rows.tsx';

/** Only this many rows are in the document, until the reader asks for earlier ones. */
const ROWS_AT_ONCE = 120;
const NEAR_END_PX = 40;

export function Transcript({ conversation, session }: { conversation: Conversation; session: Session }) {
  const { rows, reply, thinking } = conversation;
  const scroller = useRef<HTMLDivElement>(null);
  const column = useRef<HTMLDivElement>(null);
  const scroll = useRef({ top: 0, isFollowing: true, keepFromEnd: 0 }).current;
  // The first row stays put while the reader is away from the end, so that the text does not move.
  const [heldStart, setHeldStart] = useState<number>();
  const start = heldStart ?? Math.max(0, rows.length - ROWS_AT_ONCE);

  function place() {
    const box = scroller.current;
    if (!box) return;
    if (scroll.keepFromEnd) box.scrollTop = box.scrollHeight - scroll.keepFromEnd;
    else if (scroll.isFollowing) box.scrollTop = box.scrollHeight;
    scroll.keepFromEnd = 0;
    scroll.top = box.scrollTop;
  }

  function hold(first: number | undefined) {
    scroll.isFollowing = first === undefined;
    setHeldStart(first);
  }

  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) {
      if (scrollTop > scroll.top) hold(undefined);
    } else if (scrollTop < scroll.top) hold(start);
    if (!scroll.isFollowing) scroll.top = scrollTop;
  }

  /** A fold that is opened stays where it is, even if it pushes the end out of view. */
  function onClick({ target }: MouseEvent) {
    if (!(target instanceof Element) || !target.closest('summary')) return;
    const wasFollowing = scroll.isFollowing;
    scroll.isFollowing = false;
    setTimeout(() => {
      const box = scroller.current;
      if (box && wasFollowing)
        hold(box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX ? undefined : start);
    }, 100);
  }

  function showEarlier() {
    scroll.keepFromEnd = scroller.current!.scrollHeight - scroller.current!.scrollTop;
    hold(Math.max(0, start - ROWS_AT_ONCE));
  }

  useLayoutEffect(place);
  useEffect(() => {
    const observer = new ResizeObserver(place);
    for (const element of [scroller.current!, column.current!]) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return (
    <div class="transcript" ref={scroller} onScroll={onScroll} tabIndex={0} role="region" aria-label="Transcript">
      <div class="column" ref={column} onClick={onClick}>
        {start > 0 && (
          <button class="earlier" onClick={showEarlier}>
            Show earlier ({start.toLocaleString('en')})
          </button>
        )}
        {rows.length === 0 && !hasEnded(session) && (
          <p class="hint">Type below or in the terminal. Both show the same session.</p>
        )}
        {rows.slice(start).map(({ item, result }) => (
          <ItemRow key={item.id} item={item} result={result} workspace={session.workspace} />
        ))}
        {thinking && <Thinking text={thinking} />}
        {reply && <Reply text={reply.text} />}
        {stateOf(session) === 'running' && <p class="working">Working…</p>}
        {session.pending_inputs.map(({ pending_id, content }) => (
          <Prompt key={pending_id} text={content} note="Waiting for qwen" />
        ))}
      </div>
      {heldStart !== undefined && (
        <div class="newest">
          <button onClick={() => hold(undefined)}>↓ Newest</button>
        </div>
      )}
    </div>
  );
}
