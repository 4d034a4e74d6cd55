// What the review draws depends on what is in sight, and on its width.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Only below. What grew above would move the text in Safari, which does not anchor a scroll. */
const AHEAD = '0px 0px 1200px 0px';
/** What only flies past in a scroll is not loaded. */
const LINGER_MS = 40;

/** True from when the element first comes near the visible part of the review. */
export function useIsReached<T extends HTMLElement>(isAtOnce = false) {
  const box = useRef<T>(null);
  const [isReached, setReached] = useState(isAtOnce);
  useLayoutEffect(() => {
    if (isReached) return;
    let timer: number | undefined;
    function look(changes: IntersectionObserverEntry[]) {
      clearTimeout(timer);
      if (changes.at(-1)!.isIntersecting) timer = setTimeout(setReached, LINGER_MS, true);
    }
    const observer = new IntersectionObserver(look, { root: box.current!.closest('.diffs'), rootMargin: AHEAD });
    observer.observe(box.current!);
    return () => (observer.disconnect(), clearTimeout(timer));
  }, [isReached]);
  return [box, isReached] as const;
}

export function useWidth() {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(box.current!.offsetWidth));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);
  return [box, width] as const;
}
