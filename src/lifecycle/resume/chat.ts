import { randomUUID } from 'node:crypto';
import { sizeOf } from '../../base/files.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { SessionState } from '../../core/state.ts';
import { fetchHistory } from '../../omnigent/sessions/history.ts';
import { chatIdOf } from '../../omnigent/sessions/identity.ts';
import type { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { hasLandmarks, recordingPath } from '../../qwen/history/chats.ts';
import { rebuildChat } from '../../qwen/history/rebuild.ts';
import type { Snapshot } from '../../wire/api.ts';
import { notify, type Caller } from '../caller.ts';
import { deliverBacklog } from './backlog.ts';
import { takeOverHistory } from './fork.ts';
import { endOfPromptAfter } from '../../qwen/history/import.ts';
import { importInto, requireUnopened } from './plain-chats.ts';

/** What this machine knows of a session that it has run. */
export interface LastRun {
  state: SessionState;
  workspace: string;
  /** No other runner is on record as having had the session since. */
  isLatest: boolean;
}

export interface ChosenChat {
  id: string;
  /** Whether qwen has a recording to resume. */
  exists: boolean;
  /** Where the daemon starts to read the recording. Undefined when the journal's own position still holds. */
  recordingOffset: number | undefined;
}

/** What another runner recorded, it also mirrored, so reading starts at the end of a recording that is not ours. */
const readFromEnd = (id: string, size: number): ChosenChat => ({ id, exists: size > 0, recordingOffset: size });

/**
 * The chat in which a session goes on, in the caller's workspace. If it has no recording here with all of its history,
 * a fork gets a copy of its source's, and any other a new one from the server's items.
 */
export async function chooseChat(
  remote: RemoteSession,
  { snapshot, bridge, last }: { snapshot: Snapshot; bridge: Bridge; last: LastRun | undefined },
  caller: Caller,
): Promise<ChosenChat> {
  const { workspace } = caller;
  const id = (last?.isLatest && last.state.chat.id) || chatIdOf(snapshot);
  const isOurChat = id === last?.state.chat.id && workspace === last.workspace;
  const recording = (isOurChat && last.state.chat.recording) || recordingPath(workspace, id, caller.env);
  const size = sizeOf(recording);
  const isAsWeLeftIt = isOurChat && last.isLatest && size > 0 && last.state.position.recording <= size;
  const asItIs = isAsWeLeftIt ? { id, exists: true, recordingOffset: undefined } : readFromEnd(id, size);
  if (size > 0) requireUnopened(id, workspace, caller);
  const goOn = () => {
    if (!isAsWeLeftIt || !last.state.end || !endOfPromptAfter(recording, last.state.position.recording)) return asItIs;
    notify(caller, 'history_imported', 'Plain qwen has gone on in this chat, and its turns are added to the session.');
    return { ...asItIs, recordingOffset: importInto(bridge, recording) };
  };
  // With no runner on record, another one may have come and gone.
  if (isAsWeLeftIt && snapshot.runner_id) return goOn();

  if (last) await deliverBacklog(remote, bridge, caller);
  const history = await fetchHistory(remote);
  const { entries, landmarks } = history;
  const copied = last ? undefined : takeOverHistory(bridge, history, caller);
  if (copied) return readFromEnd(copied.id, sizeOf(copied.recording));
  if (size > 0 && hasLandmarks(recording, landmarks)) return goOn();
  // Under its old id, the daemon would read the chat's recording in the old folder again.
  if (size === 0 && entries.length === 0)
    return last && last.workspace !== workspace ? readFromEnd(randomUUID(), 0) : asItIs;

  const why =
    size > 0 ? "qwen's recording here lacks a part of this session" : 'qwen has no recording of this session here';
  notify(caller, 'history_rebuilt', `${why}, so its history is rebuilt from the server.`);
  const rebuilt = rebuildChat(workspace, entries, caller.env);
  return readFromEnd(rebuilt.id, rebuilt.size);
}
