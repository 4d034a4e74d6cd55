import { Failure } from '../../base/failure.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { DeliveryCursor } from '../../bridge/cursor.ts';
import { loadState } from '../../bridge/ledger.ts';
import { sessionLink } from '../../omnigent/http/address.ts';
import { isRefusal } from '../../omnigent/http/client.ts';
import { isInUse } from '../../omnigent/sessions/holder.ts';
import { hasLiveRunner, tokensOf, type RemoteSession } from '../../omnigent/sessions/remote.ts';
import type { Snapshot } from '../../wire/api.ts';
import type { Caller } from '../caller.ts';
import { noSuchSession } from '../lookup.ts';
import type { Launch } from '../start/launch.ts';
import { chooseChat, type LastRun } from './chat.ts';
import { chooseFolder, sourceBridge } from './folder.ts';

type Plan = Pick<Launch, 'chat' | 'takeOver'> & {
  workspace: string;
  title: string | null;
  /** Another runner is online, but its qwen has quit. */
  hasIdleRunner: boolean;
  /** At a fork's first launch, the session that it came from. */
  source?: Bridge;
};

/** The session on the server. Rejects with `no_session` if the server has none by that id. */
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

/** Where and in which chat an ended session goes on. Call with the session's lock held and its daemon gone. */
export async function planRelaunch(remote: RemoteSession, bridge: Bridge | undefined, caller: Caller): Promise<Plan> {
  const snapshot = await snapshotOf(remote);
  const last = bridge && lastRunOf(bridge, snapshot);
  if (!last?.isLatest) await requireFree(remote, snapshot);
  const workspace = await chooseFolder(remote, snapshot, last?.workspace, caller);
  const { recordingOffset, ...chat } = await chooseChat(remote, { snapshot, workspace, last }, caller);
  return {
    workspace,
    title: snapshot.title ?? null,
    hasIdleRunner: !last?.isLatest && hasLiveRunner(snapshot),
    source: last ? undefined : await sourceBridge(remote, snapshot, caller.env),
    chat,
    takeOver: { usage: tokensOf(snapshot), recording_offset: recordingOffset },
  };
}

function lastRunOf(bridge: Bridge, { runner_id }: Snapshot): LastRun {
  const { state } = loadState(bridge);
  const ourRunners = [state.runnerId, new DeliveryCursor(bridge).value.bound];
  const isLatest = !runner_id || ourRunners.includes(runner_id);
  return { bridge, state, workspace: state.movedTo ?? required(bridge.session).workspace, isLatest };
}
