import { Failure } from '../../base/failure.ts';
import { withLock } from '../../base/lock.ts';
import { Bridge, required } from '../../bridge/bridge.ts';
import { ensureDaemon } from '../../daemon/start.ts';
import { Deadline, type TimeoutOption } from '../deadline.ts';
import { isDelivered, isStuck, retireDaemon } from '../lifecycle.ts';
import { requireLocal } from '../lookup.ts';
import { note, printJson, type JsonOption } from '../output.ts';
import { connect, knownServer } from '../server-choice.ts';
import { currentStatus, isOver, viewOf } from '../view.ts';

/** Gives every session that lacks one a daemon, and waits until the server has what was left. */
export async function run(id: string | undefined, { json, timeout }: JsonOption & TimeoutOption): Promise<void> {
  const deadline = new Deadline(timeout);
  const bridges = id === undefined ? Bridge.list().filter((bridge) => bridge.session.read()) : [requireLocal(id)];
  const behind = bridges.filter((bridge) => isOver(viewOf(bridge).status) && !isDelivered(bridge));
  let failure: unknown;
  // One server that is away must not hold back the sessions of another.
  for (const bridge of behind) await deliver(bridge, deadline).catch((error: unknown) => (failure ??= error));
  if (failure instanceof Error) throw failure;
  if (json) printJson(behind.map(viewOf));
  else note(behind.length === 0 ? 'Nothing was left to deliver.' : `Sessions delivered: ${behind.length}.`);
}

async function deliver(bridge: Bridge, deadline: Deadline): Promise<void> {
  const session = required(bridge.session);
  const choice = await knownServer(session);
  await deadline.race(connect(choice), choice.server);
  await withLock(bridge.dir, async () => {
    // A daemon that lingers has the old environment, and has just failed.
    if (bridge.daemon.isAlive() && isOver(viewOf(bridge).status)) await retireDaemon(bridge, deadline);
    bridge.session.write({ ...session, ...choice });
    const earlier = currentStatus(bridge)?.daemon_pid;
    await ensureDaemon(bridge);
    await deadline.until(
      () => currentStatus(bridge)?.daemon_pid !== earlier || !bridge.daemon.isAlive(),
      () => 'the daemon to start',
    );
  });

  const isCaughtUp = () =>
    isOver(viewOf(bridge).status) ? isDelivered(bridge) : viewOf(bridge).connection === 'connected';
  await deadline.until(
    () => isCaughtUp() || isStuck(bridge) || !bridge.daemon.isAlive(),
    () => choice.server,
  );
  if (isCaughtUp()) return;
  const needsLogin = viewOf(bridge).connection === 'login_needed';
  const hint = needsLogin ? `Run: omni-qwen login ${choice.server}` : `See: omni-qwen logs ${session.id}`;
  throw new Failure(
    needsLogin ? 'login_needed' : 'server_unreachable',
    `${choice.server} did not take all of session ${session.id}.`,
    hint,
  );
}
