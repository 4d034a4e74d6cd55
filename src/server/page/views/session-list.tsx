import type { Session } from '../shapes.ts';
import { ageOf, folderOf, labelOf, stateOf, titleOf } from '../wording.ts';

export function Status({ session }: { session: Session }) {
  const state = stateOf(session);
  return <span class={`status ${state}`}>{labelOf(state)}</span>;
}

/** A click with a modifier is left to the browser, which opens a tab or a window. */
export const inPlace = (go: () => void) => (event: MouseEvent) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go();
};

interface Props {
  sessions: Session[] | undefined;
  currentId: string | undefined;
  open: (id: string) => void;
}

export function SessionList({ sessions, currentId, open }: Props) {
  return (
    <nav aria-label="Sessions">
      <p class="brand">omni-qwen</p>
      {sessions?.length === 0 && (
        <p class="hint">
          No sessions yet. Run <code>omni-qwen</code> in a project.
        </p>
      )}
      <ul>
        {sessions?.map((session) => (
          <li key={session.id}>
            <a
              href={`/c/${session.id}`}
              aria-current={session.id === currentId ? 'page' : undefined}
              onClick={inPlace(() => open(session.id))}
            >
              <span class="name">{titleOf(session)}</span>
              <small>
                <Status session={session} />
                <span class="folder">{folderOf(session)}</span>
                {ageOf(session.updated_at)}
              </small>
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
}
