// qwen keeps its recordings of a deleted session. An empty file for each keeps `-c` and the picker from offering them
// as chats of plain qwen's.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateRoot, type Env } from '../base/environment.ts';
import { makePrivateFolder } from '../base/files.ts';
import type { Bridge } from '../bridge/bridge.ts';
import { readJournal } from '../bridge/journal.ts';
import { ChatId, type StoredChat } from '../qwen/history/stored-chats.ts';

/** qwen can still be writing as its session is deleted. */
const LAST_RECORDS_SECONDS = 5;

const folderOf = (env: Env) => join(stateRoot(env), 'deleted-chats');

export function chatIdsOf(bridge: Bridge): string[] {
  const ids = [bridge.launch.read()?.chat_id ?? ''];
  for (const { events } of readJournal(bridge.journal))
    for (const event of events) if ('chat_id' in event) ids.push(event.chat_id);
  return ids;
}

export function markChatsDeleted(bridge: Bridge, env: Env): void {
  for (const id of new Set(chatIdsOf(bridge)))
    if (ChatId.safeParse(id).success) writeFileSync(join(makePrivateFolder(folderOf(env)), id), '');
}

/** One in which plain qwen has gone on since is the user's again. */
export const isDeleted = ({ id, updatedAt }: StoredChat, env: Env) =>
  (statSync(join(folderOf(env), id), { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000 + LAST_RECORDS_SECONDS >=
  updatedAt;
