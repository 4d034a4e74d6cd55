import { statSync } from 'node:fs';
import { Failure } from '../base/failure.ts';
import { isHeld } from '../base/lifeline.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import type { StatusRecord } from '../bridge/records.ts';
import { sessionLink } from '../omnigent/address.ts';
import { NO_USAGE, type Status } from '../session/values.ts';

export type SessionView = ReturnType<typeof viewOf>;

export const isOver = (status: Status) => status === 'ended' || status === 'crashed';

/** The daemon's word on the latest launch, once it has given one. */
export function currentStatus(bridge: Bridge, status = bridge.status.read(), launch = bridge.launch.read()) {
  return status?.runner_id === launch?.runner_id ? status : undefined;
}

/** A daemon that is gone could not report what became of the session. */
function standing(
  bridge: Bridge,
  hasDaemon: boolean,
  current?: StatusRecord,
): Pick<StatusRecord, 'status' | 'waiting_on' | 'message'> {
  const { status = 'starting', waiting_on = null, message = null } = current ?? {};
  if (hasDaemon || isOver(status)) return { status, waiting_on, message };
  const loop = bridge.daemon.crashLoop();
  const cause = loop ? `The daemon kept crashing (${loop}).` : 'The daemon is gone, as after a reboot.';
  const qwen = isHeld(bridge.qwenLifeline) ? ' qwen still runs; resuming the session starts the daemon again.' : '';
  return { status: 'crashed', waiting_on: null, message: `${cause}${qwen}` };
}

/** A session as `--json` shows it. The fields are a contract. */
export function viewOf(bridge: Bridge) {
  const { id, server, workspace, title } = required(bridge.session);
  const hasDaemon = bridge.daemon.isAlive();
  const last = bridge.status.read();
  const launch = bridge.launch.read();
  const current = currentStatus(bridge, last, launch);
  const { status, waiting_on, message } = standing(bridge, hasDaemon, current);
  const tmux = bridge.tmux.read();
  return {
    id,
    url: sessionLink(server, id),
    server,
    status,
    waiting_on,
    message,
    last_outcome: last?.last_outcome ?? null,
    connection: (hasDaemon && (current?.connection ?? 'connecting')) || null,
    policy: launch?.policy ?? null,
    qwen_version: launch?.qwen?.version ?? null,
    basic_mode: launch?.qwen?.basic ?? null,
    title: last?.title ?? title ?? last?.first_prompt ?? null,
    workspace,
    bridge_dir: bridge.dir,
    daemon_pid: (hasDaemon && current?.daemon_pid) || null,
    tmux: { socket_path: tmux?.socket_path ?? null, tmux_target: tmux?.tmux_target ?? null },
    model: last?.model ?? null,
    usage: last?.usage ?? NO_USAGE,
    pending_approvals: isOver(status) ? [] : (last?.pending_approvals ?? []),
    queued: last?.queued ?? 0,
    undelivered: last?.undelivered ?? 0,
    updated_at:
      Math.floor((statSync(bridge.journal, { throwIfNoEntry: false }) ?? statSync(bridge.dir)).mtimeMs) / 1000,
  };
}

/** The newest first. One damaged folder does not hide the others. */
export function viewsOf(bridges: Bridge[]): SessionView[] {
  const readable = bridges.filter((bridge) => bridge.session.read());
  return readable.map(viewOf).sort((a, b) => b.updated_at - a.updated_at);
}

/** The session as it stands, unless it is over. */
export function requireLive(bridge: Bridge): SessionView {
  const session = viewOf(bridge);
  if (!isOver(session.status)) return session;
  const hint = `Start it again with: omni-qwen --detach --resume ${session.id}`;
  throw new Failure('session_ended', `The session is not running. ${session.message}`, hint);
}
