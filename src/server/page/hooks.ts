import { useEffect, useMemo, useState } from 'preact/hooks';
import { getJson, hasStatus, messageOf } from './api.ts';
import { Conversation } from './conversation.ts';
import { follow, pause } from './feed.ts';
import { SessionList, type Session } from './shapes.ts';

const POLL_MS = 2000;
const POLL_TIMEOUT_MS = 10_000;

export function useSessionList() {
  const [sessions, setSessions] = useState<Session[]>();
  const [isSignedOut, setSignedOut] = useState(false);
  useEffect(() => {
    let isWanted = true;
    void (async () => {
      for (; isWanted; await pause(POLL_MS)) {
        try {
          setSessions(SessionList.parse(await getJson('?limit=200', AbortSignal.timeout(POLL_TIMEOUT_MS))).data);
          setSignedOut(false);
        } catch (error) {
          setSignedOut(hasStatus(error, 401));
        }
      }
    })();
    return () => void (isWanted = false);
  }, []);
  return { sessions, isSignedOut };
}

function useIsVisible(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    update();
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return isVisible;
}

/** A browser has six connections to a server for all of its tabs, so a hidden tab gives up its stream. */
export function useConversation(id: string | undefined) {
  const conversation = useMemo(() => new Conversation(), [id]);
  const [link, setLink] = useState<{ isConnected: boolean }>();
  const isVisible = useIsVisible();
  useEffect(() => {
    setLink(undefined);
    if (!id || !isVisible) return;
    const stop = new AbortController();
    void follow(id, conversation, stop.signal, (isConnected) => setLink({ isConnected }));
    return () => stop.abort();
  }, [conversation, isVisible]);
  return { conversation, isLive: link?.isConnected === true, isCutOff: link?.isConnected === false };
}

const idInAddress = () => /^\/c\/(\w+)/.exec(location.pathname)?.[1];

/** The session that the address names, and a way to go to another. */
export function useRoute() {
  const [id, setId] = useState(idInAddress);
  useEffect(() => {
    const update = () => setId(idInAddress());
    addEventListener('popstate', update);
    return () => removeEventListener('popstate', update);
  }, []);
  const open = (next?: string) => {
    if (next !== id) history.pushState(null, '', next ? `/c/${next}` : '/');
    setId(next);
  };
  return { id, open };
}

/** Runs a request for a control, which shows that it is busy and why it failed. */
export function useAction() {
  const [state, setState] = useState({ isBusy: false, error: '' });
  async function run(action: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true, error: '' });
    setState({ isBusy: false, error: await action().then(() => '', messageOf) });
  }
  return { ...state, run: (action: () => Promise<unknown>) => void run(action) };
}
