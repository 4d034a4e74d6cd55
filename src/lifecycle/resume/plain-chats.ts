// The chats that plain qwen made or added to.
import { Failure } from '../../base/failure.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import { Ledger } from '../../bridge/ledger.ts';
import { importRecording } from '../../qwen/history/import.ts';
import { chatsOf, holderOf, type StoredChat } from '../../qwen/history/stored-chats.ts';
import { repositoryOf } from '../../qwen/worktrees.ts';
import type { Caller } from '../caller.ts';
import { chatIdsOf, isDeleted } from '../deleted-chats.ts';
import { localSessions } from '../lookup.ts';

export const isIn = (folder: string, workspace: string | null | undefined) =>
  workspace === folder || repositoryOf(workspace ?? '') === folder;

/** The session of this machine that has run the chat. */
export function sessionOfChat(id: string, caller: Caller): Bridge | undefined {
  const all = localSessions(caller);
  return (
    all.find((bridge) => bridge.launch.read()?.chat_id === id) ?? all.find((bridge) => chatIdsOf(bridge).includes(id))
  );
}

/** Those of the caller's folder that changed after `since` and belong to no session, the newest first. */
export function* plainChats(
  knownElsewhere: (string | undefined)[],
  since: number,
  caller: Caller,
): Generator<StoredChat> {
  let known: Set<string | undefined> | undefined;
  const ours = () =>
    localSessions(caller).filter((bridge) =>
      isIn(repositoryOf(caller.workspace) ?? caller.workspace, bridge.session.read()?.workspace),
    );
  for (const chat of chatsOf(caller)) {
    if (chat.updatedAt <= since) return;
    if (isDeleted(chat, caller.env)) continue;
    if (!(known ??= new Set([...knownElsewhere, ...ours().flatMap(chatIdsOf)])).has(chat.id)) yield chat;
  }
}

/** Two qwens in one chat would each write a history that the other does not know. */
export function requireUnopened(id: string, workspace: string, { env }: Caller): void {
  const pid = holderOf(id, workspace, env);
  if (pid)
    throw new Failure(
      'cannot_resume',
      `Another qwen (process ${pid}) has this chat open.`,
      'Quit it first, or go on in a copy with --fork-session.',
    );
}

/** Returns the offset at which the daemon is to read on. Call with the session's lock held and its daemon gone. */
export function importInto(bridge: Bridge, recording: string): number {
  const ledger = new Ledger(bridge);
  try {
    return importRecording(ledger, recording);
  } finally {
    ledger.close();
  }
}
