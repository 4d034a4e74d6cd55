import { rmSync } from 'node:fs';
import { listenOn } from '../base/ports.ts';
import { Failure } from '../base/failure.ts';
import { supervise } from '../base/process/supervisor.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import { tmuxSocketIn } from '../bridge/sockets.ts';
import { agentVariables } from '../qwen/launch/ssh-agent.ts';
import { stateCommand } from '../tmux/tmux.ts';
import type { Caller } from './caller.ts';
import { hasEnded } from './view.ts';
import { until } from './waits.ts';

/**
 * Starts the session's daemon with the caller's environment, unless it runs. Call with the session's lock held.
 * `hasOwnEnv` says that qwen was started with that environment too.
 */
export async function ensureDaemon(bridge: Bridge, { env }: Caller, { hasOwnEnv = false } = {}): Promise<void> {
  if (bridge.daemon.isAlive()) return;
  rmSync(bridge.leaveRequest, { force: true });
  // The dead daemon's last status would pass for the new one's.
  const last = bridge.status.read();
  if (last?.connection === 'connected') bridge.status.write({ ...last, connection: 'connecting' });
  const { socket_dir, tools } = required(bridge.launch);
  const onGivingUp = stateCommand(tmuxSocketIn(socket_dir), 'the daemon keeps crashing: see omni-qwen status');
  // The supervisor holds the tools' port, so that qwen's requests wait for a daemon and no other program gets them.
  const listener = tools && !hasEnded(bridge) ? await listenOn(tools.port) : undefined;
  await supervise(bridge.daemon, 'daemon', {
    env: { ...env, ...agentVariables(socket_dir) },
    args: [bridge.dir, ...(listener ? ['--tools'] : []), ...(hasOwnEnv ? ['--own-env'] : [])],
    listener,
    onGivingUp,
  }).finally(() => listener?.close());
}

/** Resolves once the daemon has journaled qwen's end, or has removed a deleted session. Rejects if the daemon is gone before that. */
export async function awaitEnd(bridge: Bridge, caller: Caller): Promise<void> {
  await until(caller, 'qwen to end', () => !bridge.daemon.isAlive() || hasEnded(bridge));
  if (bridge.launch.read() && !hasEnded(bridge)) throw daemonFailure(bridge);
}

/** Resolves once the latest launch is journaled to its end and its daemon is gone. Call with the session's lock held. */
export async function retireDaemon(bridge: Bridge, caller: Caller): Promise<void> {
  if (!hasEnded(bridge)) await ensureDaemon(bridge, caller);
  await awaitEnd(bridge, caller);
  bridge.askDaemonToLeave();
  await until(caller, "the session's earlier daemon to leave", () => !bridge.daemon.isAlive());
}

export function daemonFailure(bridge: Bridge): Failure {
  const cause = bridge.daemon.crashLoop() ?? 'it was killed';
  return new Failure(
    'daemon_failed',
    `The session's daemon is not running (${cause}).`,
    `See ${bridge.log}, then resume the session.`,
  );
}
