import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { messageOf } from './http.ts';
import { store } from './store.ts';

/** Draws the caller, and all under it, again at each change of the store. */
export function useStore() {
  const [, setVersion] = useState({});
  useLayoutEffect(() => {
    const update = () => setVersion({});
    store.addEventListener('change', update);
    return () => store.removeEventListener('change', update);
  }, []);
  return store;
}

/** Changes when the server or the session's qwen comes back, which is when an earlier error may no longer hold. */
function useComebacks(): number {
  const { server, conversation } = store;
  const isUp = server === 'up' && conversation?.link !== 'cut' && !conversation?.session?.is_reconnecting;
  const [count, setCount] = useState({ isUp, value: 0 });
  if (isUp !== count.isUp) setCount({ isUp, value: count.value + Number(isUp) });
  return count.value;
}

/** Runs a request for a control, which shows that it is busy and why it failed. The error goes when `cause` changes. */
export function useAction(cause?: unknown) {
  const [state, setState] = useState({ isBusy: false, error: '' });
  const forget = () => setState((now) => (now.error ? { ...now, error: '' } : now));
  useEffect(forget, [cause, useComebacks()]);
  async function run(action: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true, error: '' });
    setState({ isBusy: false, error: await action().then(() => '', messageOf) });
  }
  return { ...state, run: (action: () => Promise<unknown>) => void run(action) };
}
export type Action = ReturnType<typeof useAction>;

/** What `load` gives for `key`. When only `version` changes, the earlier value stays until the new one is here. */
export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T> | undefined, key: unknown, version?: unknown) {
  const [state, setState] = useState<{ key: unknown; value?: T; error?: string }>();
  useEffect(() => {
    const stop = new AbortController();
    load(stop.signal)?.then(
      (value) => stop.signal.aborted || setState({ key, value }),
      (error: unknown) => stop.signal.aborted || setState({ key, error: messageOf(error) }),
    );
    return () => stop.abort();
  }, [key, version, useComebacks()]);
  const current = state?.key === key ? state : undefined;
  return { value: current?.value, error: current?.error ?? '' };
}

/** False for the first `ms` after the caller appears. */
export function useHasSettled(ms: number): boolean {
  const [hasSettled, setSettled] = useState(false);
  useEffect(() => {
    setSettled(false);
    if (document.hidden) return;
    const timer = setTimeout(setSettled, ms, true);
    return () => clearTimeout(timer);
  }, [document.hidden]);
  return hasSettled;
}
