// How a person names a session: by its id, by its title, or not at all.
import { Failure } from '../base/failure.ts';
import { Bridge } from '../bridge/bridge.ts';
import type { Caller } from './caller.ts';
import { findLocal, noSuchSession, parseReference } from './lookup.ts';
import { isOver, localViews, type SessionView } from './view.ts';

const isLive = ({ status }: SessionView) => !isOver(status);
export const liveSessions = (caller: Caller) => localViews(caller).filter(isLive);

/** The first of `lists` that has any session must have just one. */
function theOneIn(lists: SessionView[][], whenSeveral: string): Bridge | undefined {
  const [only, ...others] = lists.find((list) => list.length > 0) ?? [];
  if (!only || others.length === 0) return only && new Bridge(only.bridge_dir);
  const ids = [only, ...others].slice(0, 8).map(({ id }) => id.slice(0, 8));
  throw new Failure('usage', `${whenSeveral} (${ids.join(', ')}).`, 'Name one by its id.');
}

/** The session of this machine with this id or title. Of several with one title, one that runs is meant. */
export function findNamed(text: string, caller: Caller): Bridge | undefined {
  const reference = parseReference(text);
  const byId = reference && findLocal(reference, caller);
  if (byId) return byId;
  const titled = localViews(caller).filter(({ title }) => title?.trim().toLowerCase() === text.trim().toLowerCase());
  return theOneIn([titled.filter(isLive), titled], 'Several sessions have this title');
}

/** With no `text`, the one session that runs in the caller's folder, or else the one that runs at all. */
export function requireLocal(text: string | undefined, caller: Caller): Bridge {
  if (text !== undefined) {
    const named = findNamed(text, caller);
    if (named) return named;
    throw noSuchSession(text);
  }
  const live = liveSessions(caller);
  const only = theOneIn([live.filter(({ workspace }) => workspace === caller.workspace), live], 'Several sessions run');
  if (only) return only;
  throw new Failure('usage', 'No session is named, and none runs.', 'Give an id from `omni-qwen ls`.');
}

/** The same for a command on a session's work, which is often looked at after its end: a folder's latest is meant too. */
export function requireLatest(text: string | undefined, caller: Caller): Bridge {
  const here =
    text === undefined
      ? localViews(caller).filter((one) => [one.workspace, one.worktree?.path].includes(caller.workspace))
      : [];
  const only = theOneIn([here.filter(isLive), here.slice(0, 1)], 'Several sessions run');
  return only ?? requireLocal(text, caller);
}
