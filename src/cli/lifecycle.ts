import { rmSync } from 'node:fs';
import { Failure } from '../base/failure.ts';
import { withLock } from '../base/lock.ts';
import { pollFor } from '../base/timing.ts';
import type { Bridge } from '../bridge/bridge.ts';
import { DeliveryCursor } from '../bridge/cursor.ts';
import { ensureDaemon } from '../daemon/start.ts';
import { QwenProcess } from '../qwen/process.ts';
import { Deadline } from './deadline.ts';
import { note } from './output.ts';
import { currentStatus, isOver, viewOf, type SessionView } from './view.ts';

/** How long the shell is kept waiting for a server that does answer. */
const DELIVERY_WAIT_MS = 5000;

export function hasEnded(bridge: Bridge): boolean {
  return isOver(currentStatus(bridge)?.status ?? 'starting');
}

/** Whether the daemon cannot get through to the server. */
export function isStuck(bridge: Bridge): boolean {
  return ['offline', 'login_needed'].includes(currentStatus(bridge)?.connection ?? '');
}

/** Whether a session has ended, its daemon is gone, and the server wants nothing more of it. */
export function isDelivered(bridge: Bridge): boolean {
  const status = currentStatus(bridge);
  if (!status || !isOver(status.status) || bridge.daemon.isAlive()) return false;
  return status.connection === 'deleted' || new DeliveryCursor(bridge).value.closed === status.runner_id;
}

/** Has the latest launch journaled to its end, and its daemon gone. Call with the session's lock held. */
export async function retireDaemon(bridge: Bridge, deadline: Deadline): Promise<void> {
  if (!hasEnded(bridge)) await ensureDaemon(bridge);
  await awaitEnd(bridge, deadline);
  bridge.askDaemonToLeave();
  await deadline.until(
    () => !bridge.daemon.isAlive(),
    () => "the session's earlier daemon to leave",
  );
}

export function daemonFailure(bridge: Bridge): Failure {
  const cause = bridge.daemon.crashLoop() ?? 'it was killed';
  return new Failure(
    'daemon_failed',
    `The session's daemon is not running (${cause}).`,
    `See ${bridge.log}, then resume the session.`,
  );
}

/** Waits until the daemon has journaled qwen's end. */
async function awaitEnd(bridge: Bridge, deadline: Deadline): Promise<void> {
  await deadline.until(
    () => !bridge.daemon.isAlive() || hasEnded(bridge),
    () => 'qwen to end',
  );
  if (!hasEnded(bridge)) throw daemonFailure(bridge);
}

/** Sees an ended qwen's session out: journaled, and delivered unless the server is away. */
export async function finishSession(bridge: Bridge, deadline = new Deadline()): Promise<SessionView> {
  if (!hasEnded(bridge)) await withLock(bridge.dir, () => ensureDaemon(bridge));
  await awaitEnd(bridge, deadline);
  await pollFor(() => !bridge.daemon.isAlive() || isStuck(bridge), { timeoutMs: DELIVERY_WAIT_MS });
  return viewOf(bridge);
}

export async function stopSession(bridge: Bridge, deadline?: Deadline): Promise<SessionView> {
  await new QwenProcess(bridge).stop('stopped');
  return finishSession(bridge, deadline);
}

export function removeSession(bridge: Bridge): void {
  rmSync(bridge.dir, { recursive: true, force: true });
}

export function reportUndelivered({ undelivered, server }: SessionView): void {
  if (undelivered === 0) return;
  note(
    `${undelivered} events have not reached ${server}. The daemon tries for ten minutes; after that, \`omni-qwen sync\` or the next resume sends them.`,
  );
}
