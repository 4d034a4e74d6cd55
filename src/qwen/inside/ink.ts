// qwen draws with Ink, which keeps each React tree in a WeakMap under the stream that it draws to.

/** As much of a node of React's tree as is read here. */
export interface Fiber {
  child?: Fiber | null;
  sibling?: Fiber | null;
  memoizedProps?: { value?: unknown } | null;
}

/** qwen's state is provided near the top of the tree. What lies deeper is the transcript, which can be large. */
const MAX_VISITED = 200;

/** Calls `onCommit` with the tree each time that React has finished an update of what is drawn to `stream`. */
export function onInkCommit(stream: object, onCommit: (root: Fiber) => void): void {
  const original = Reflect.get(WeakMap.prototype, 'set');
  WeakMap.prototype.set = function (key: object, value?: { container?: { current: Fiber } }) {
    if (key === stream && value?.container?.current) {
      WeakMap.prototype.set = original;
      watchCommits(value.container, onCommit);
    }
    return original.call(this, key, value);
  };
}

/** React assigns the finished tree to `current` in the middle of a commit, so it is read just after that. */
function watchCommits(container: { current: Fiber }, onCommit: (root: Fiber) => void): void {
  let { current } = container;
  Object.defineProperty(container, 'current', {
    get: () => current,
    set(tree: Fiber) {
      current = tree;
      queueMicrotask(() => onCommit(current));
    },
  });
}

/** The values of the contexts near the top of the tree, outermost first. */
export function* contextValues(root: Fiber): Generator<Record<string, unknown>> {
  const waiting = [root];
  for (let visited = 0; visited < Math.min(waiting.length, MAX_VISITED); visited++) {
    const { child, sibling, memoizedProps } = waiting[visited]!;
    const value = memoizedProps?.value;
    if (typeof value === 'object' && value) yield value as Record<string, unknown>;
    for (const next of [child, sibling]) if (next) waiting.push(next);
  }
}
