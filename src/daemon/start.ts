import { rmSync } from 'node:fs';
import { replaceFile } from '../base/files.ts';
import { supervise } from '../base/supervisor.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import type { LaunchRecord } from '../bridge/records.ts';
import { makeSocketDir, tmuxSocketIn } from '../bridge/sockets.ts';
import { runnerIdOf } from '../omnigent/identity.ts';
import { launchQwen, type QwenLaunch } from '../qwen/launch.ts';
import { stateCommand } from '../tmux/tmux.ts';

export interface Start extends Pick<QwenLaunch, 'program' | 'args' | 'chat' | 'size' | 'policy' | 'link' | 'level'> {
  tunnelSecret: string;
  takeOver: Pick<LaunchRecord, 'usage' | 'recording_offset'>;
}

/** Starts qwen and its daemon for a stored session that is not running. It needs no terminal. */
export async function startSession(bridge: Bridge, { tunnelSecret, takeOver, ...qwen }: Start): Promise<void> {
  const { workspace } = required(bridge.session);
  const socketDir = makeSocketDir();
  try {
    await launchQwen(bridge, { ...qwen, workspace, socketDir });
  } catch (error) {
    rmSync(socketDir, { recursive: true, force: true });
    throw error;
  }
  replaceFile(bridge.secret, tunnelSecret);
  bridge.launch.write({
    version: 1,
    runner_id: runnerIdOf(tunnelSecret),
    chat_id: qwen.chat.id,
    socket_dir: socketDir,
    policy: qwen.policy,
    qwen: qwen.level,
    ...takeOver,
  });
  await ensureDaemon(bridge);
}

/** Call with the session's lock held. */
export async function ensureDaemon(bridge: Bridge): Promise<void> {
  if (bridge.daemon.isAlive()) return;
  rmSync(bridge.leaveRequest, { force: true });
  // The dead daemon's last word would pass for the new one's.
  const last = bridge.status.read();
  if (last?.connection === 'connected') bridge.status.write({ ...last, connection: 'connecting' });
  const { socket_dir } = required(bridge.launch);
  const onGivingUp = stateCommand(tmuxSocketIn(socket_dir), 'the daemon keeps crashing: see omni-qwen status');
  await supervise(bridge.daemon, 'daemon', { args: [bridge.dir], onGivingUp });
}
