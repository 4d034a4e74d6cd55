import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sendMessage, stopTurn } from '../api.ts';
import { useAction } from '../hooks.ts';
import type { Session } from '../shapes.ts';
import { Problem } from './text.tsx';

const hasKeyboard = () => !matchMedia('(pointer: coarse)').matches;

export function Composer({ session }: { session: Session }) {
  const draftKey = `draft ${session.id}`;
  const [draft, setDraft] = useState(() => sessionStorage.getItem(draftKey) ?? '');
  const field = useRef<HTMLTextAreaElement>(null);
  // A second try at the same text keeps its id, so that qwen runs it once even if the first try arrived.
  const attempt = useRef<{ text: string; id: string } | undefined>(undefined);
  const sending = useAction();
  const stopping = useAction();

  useEffect(() => void (hasKeyboard() && field.current?.focus()), []);
  useEffect(() => sessionStorage.setItem(draftKey, draft), [draft]);
  useLayoutEffect(() => {
    const { style } = field.current!;
    style.height = 'auto';
    style.height = `${field.current!.scrollHeight}px`;
  }, [draft]);

  function send(event: Event) {
    event.preventDefault();
    if (!draft.trim() || sending.isBusy) return;
    if (attempt.current?.text !== draft) attempt.current = { text: draft, id: crypto.randomUUID().replaceAll('-', '') };
    const { text, id } = attempt.current;
    sending.run(async () => {
      await sendMessage(session.id, text, id);
      attempt.current = undefined;
      sessionStorage.removeItem(draftKey);
      setDraft((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter' && !event.shiftKey && !event.isComposing && hasKeyboard()) send(event);
  }

  function stop() {
    stopping.run(() => stopTurn(session.id));
    if (hasKeyboard()) field.current?.focus();
  }

  return (
    <>
      <Problem text={sending.error || stopping.error} />
      <form class="composer" onSubmit={send}>
        <textarea
          ref={field}
          rows={1}
          aria-label="Message"
          placeholder="Message qwen"
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {session.status === 'running' && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
        <button class="primary" disabled={!draft.trim() || sending.isBusy}>
          Send
        </button>
      </form>
    </>
  );
}
