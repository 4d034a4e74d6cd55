import { Failure } from '../../base/failure.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { DeliveryCursor } from '../../bridge/cursor.ts';
import { loadState } from '../../bridge/ledger.ts';
import { sessionLink } from '../../omnigent/http/address.ts';
import { isRefusal } from '../../omnigent/http/client.ts';
import { isInUse } from '../../omnigent/sessions/holder.ts';
import { hasLiveRunner, tokensOf, type RemoteSession } from '../../omnigent/sessions/remote.ts';
import type { Snapshot } from '../../wire/api.ts';
import { noSuchSession } from '../lookup.ts';
import type { LastRun } from './chat.ts';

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

/** Where an ended session stands on its server. Rejects if it runs elsewhere. `bridge` is given if it has run here. */
export async function standingOf(remote: RemoteSession, bridge: Bridge | undefined) {
  const snapshot = await snapshotOf(remote);
  const last = bridge && lastRunOf(bridge, snapshot);
  if (!last?.isLatest) await requireFree(remote, snapshot);
  // Such a runner is online, but its qwen has quit.
  return { snapshot, last, hasIdleRunner: !last?.isLatest && hasLiveRunner(snapshot), usage: tokensOf(snapshot) };
}

function lastRunOf(bridge: Bridge, { runner_id }: Snapshot): LastRun {
  const { state } = loadState(bridge);
  const ourRunners = [state.runnerId, new DeliveryCursor(bridge).value.bound];
  const isLatest = !runner_id || ourRunners.includes(runner_id);
  return { state, workspace: state.movedTo ?? required(bridge.session).workspace, isLatest };
}
