import { useLayoutEffect } from 'preact/hooks';
import { useConversation, useRoute, useSessionList } from '../hooks.ts';
import type { Session } from '../shapes.ts';
import { titleOf } from '../wording.ts';
import { SessionList } from './session-list.tsx';
import { SessionView } from './session.tsx';

/** A card in any session is flagged, since this tab may be the only one that is open. */
function tabTitle(sessions: Session[], current: Session | undefined): string {
  const waiting = sessions.reduce((sum, session) => sum + session.pending_elicitations_count, 0);
  const parts = [waiting > 0 && `(${waiting}) Needs you`, current && titleOf(current), 'omni-qwen'];
  return parts.filter(Boolean).join(' · ');
}

export function App() {
  const { id, open } = useRoute();
  const { sessions: polled, isSignedOut } = useSessionList();
  const { conversation, isLive, isCutOff } = useConversation(id);
  const session = conversation.isGone ? undefined : conversation.session;
  const sessions = polled?.map((listed) => (isLive && listed.id === session?.id ? session : listed));

  const title = tabTitle(sessions ?? [], session);
  useLayoutEffect(() => void (document.title = title), [title]);

  if (isSignedOut)
    return (
      <main class="empty">
        <h1>This browser is not signed in</h1>
        <p>
          Run <code>omni-qwen serve</code> for a new link.
        </p>
      </main>
    );
  return (
    <div class={id ? 'layout has-session' : 'layout'}>
      <SessionList sessions={sessions} currentId={id} open={open} />
      <main>
        {isCutOff && !conversation.isGone && (
          <p class="banner" role="status">
            Reconnecting… If the server has stopped, run <code>omni-qwen serve</code>.
          </p>
        )}
        {session && <SessionView key={id} conversation={conversation} session={session} close={() => open()} />}
        {conversation.isGone && (
          <div class="empty">
            <h1>There is no such session</h1>
            <p>
              It may have been deleted. <a href="/">See all sessions</a>
            </p>
          </div>
        )}
        {!id && (
          <div class="empty">
            <h1>Choose a session</h1>
            <p>
              Or run <code>omni-qwen</code> in a project to start one.
            </p>
          </div>
        )}
      </main>
    </div>
  );
}
