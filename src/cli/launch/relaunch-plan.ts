import { randomUUID } from 'node:crypto';
import { Failure } from '../../base/failure.ts';
import { sizeOf } from '../../base/files.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { DeliveryCursor } from '../../bridge/cursor.ts';
import { Ledger, loadState } from '../../bridge/ledger.ts';
import type { Start } from '../../daemon/start.ts';
import { sessionLink } from '../../omnigent/address.ts';
import { isRefusal } from '../../omnigent/client.ts';
import { Forwarder } from '../../omnigent/forwarder.ts';
import { fetchHistory } from '../../omnigent/history.ts';
import { isInUse } from '../../omnigent/holder.ts';
import { chatIdOf } from '../../omnigent/identity.ts';
import { hasLiveRunner, tokensOf, type RemoteSession } from '../../omnigent/sessions.ts';
import { hasLandmarks, recordingPath } from '../../qwen/chats.ts';
import { rebuildChat } from '../../qwen/rebuild.ts';
import type { Snapshot } from '../../wire/api.ts';
import { noSuchSession } from '../lookup.ts';
import { note } from '../output.ts';
import { chooseFolder } from './resume-folder.ts';

type Plan = Pick<Start, 'chat' | 'takeOver'> & {
  workspace: string;
  title: string | null;
  /** Another runner is online, but its qwen has quit. */
  hasIdleRunner: boolean;
};

export function snapshotOf(remote: RemoteSession): Promise<Snapshot> {
  return remote.snapshot().catch((error: unknown) => {
    throw isRefusal(error, 404) ? noSuchSession(remote.id, `on ${remote.client.server}`) : error;
  });
}

async function requireFree(remote: RemoteSession, snapshot: Snapshot): Promise<void> {
  if (!(await isInUse(remote, snapshot))) return;
  const hint = `Quit it where it runs, or go on with it at ${sessionLink(remote.client.server, remote.id)}`;
  throw new Failure('cannot_resume', 'Another runner holds this session.', hint);
}

/**
 * Where and in which chat an ended session goes on. If no recording here has all of the session, it writes
 * a new one from the server's items. Call with the session's lock held and its daemon gone.
 */
export async function planRelaunch(remote: RemoteSession, bridge: Bridge | undefined): Promise<Plan> {
  const snapshot = await snapshotOf(remote);
  const state = bridge && loadState(bridge).state;
  const ourRunners = [state?.runnerId, bridge && new DeliveryCursor(bridge).value.bound];
  const wasOursLast = state !== undefined && (!snapshot.runner_id || ourRunners.includes(snapshot.runner_id));
  if (!wasOursLast) await requireFree(remote, snapshot);
  const stored = bridge && required(bridge.session).workspace;
  const workspace = await chooseFolder(remote, snapshot, stored);
  // What another runner recorded, it also mirrored, so reading starts at the end of a recording that is not ours.
  const plan = (id: string, size: number, recording_offset: number | undefined): Plan => ({
    workspace,
    title: snapshot.title ?? null,
    hasIdleRunner: !wasOursLast && hasLiveRunner(snapshot),
    chat: { id, exists: size > 0 },
    takeOver: { usage: tokensOf(snapshot), recording_offset },
  });

  const chatId = (wasOursLast && state.chat.id) || chatIdOf(snapshot);
  const isOurChat = chatId === state?.chat.id && workspace === stored;
  const recording = (isOurChat && state.chat.recording) || recordingPath(workspace, chatId);
  const size = sizeOf(recording);
  const isAsWeLeftIt = wasOursLast && isOurChat && size > 0 && state.position.recording <= size;
  const asItIs = plan(chatId, size, isAsWeLeftIt ? undefined : size);
  // With no runner on record, another one may have come and gone.
  if (isAsWeLeftIt && snapshot.runner_id) return asItIs;

  if (bridge) await deliverBacklog(remote, bridge);
  const { entries, landmarks } = await fetchHistory(remote);
  if (size > 0 && hasLandmarks(recording, landmarks)) return asItIs;
  // Under its old id, the daemon would read the chat's recording in the old folder again.
  if (size === 0 && entries.length === 0) return stored && stored !== workspace ? plan(randomUUID(), 0, 0) : asItIs;
  const why =
    size > 0 ? "qwen's recording here lacks a part of this session" : 'qwen has no recording of this session here';
  note(`${why}, so its history is rebuilt from the server.`);
  const chat = rebuildChat(workspace, entries);
  return plan(chat.id, chat.size, chat.size);
}

/** Turns that only our journal has are history too. The server drops those that it turns out to have. */
async function deliverBacklog(remote: RemoteSession, bridge: Bridge): Promise<void> {
  const forwarder = new Forwarder(new Ledger(bridge), new DeliveryCursor(bridge), remote, (_event, error) =>
    note(error.message),
  );
  while (forwarder.backlog > 0) await forwarder.step();
}
