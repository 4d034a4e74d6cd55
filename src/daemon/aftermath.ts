// What the daemon does once qwen has ended.
import { existsSync, rmSync } from 'node:fs';
import { pollFor } from '../base/timing.ts';
import type { Bridge } from '../bridge/bridge.ts';
import { markChatsDeleted } from '../lifecycle/deleted-chats.ts';
import { takeStep } from '../lifecycle/life.ts';
import { dependentsOf } from '../lifecycle/lookup.ts';
import { absenceOf } from '../omnigent/sessions/absence.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { launchFiles } from '../qwen/launch-files.ts';

/** Omnigent tells a runner of a deletion before it performs that, and says the same when a side chat is only closed. */
const DELETED_WITHIN_MS = 15_000;

const caller = { workspace: '/', env: process.env };

export function removeLaunchSecrets(bridge: Bridge, socketDir: string): void {
  for (const path of [bridge.secret, bridge.toolsSecret, launchFiles(bridge).view, socketDir])
    rmSync(path, { recursive: true, force: true });
}

export async function stopDependents(id: string): Promise<void> {
  await Promise.all(dependentsOf(id, caller).map((bridge) => takeStep(bridge, 'stop', { none() {} }, caller)));
}

/** Removes the session's files once its server no longer has it. Whoever asks the daemon to leave does that itself. */
export async function removeIfDeleted(bridge: Bridge, remote: RemoteSession): Promise<void> {
  const isAskedToLeave = () => existsSync(bridge.leaveRequest);
  const isSettled = async () => isAskedToLeave() || (await absenceOf(remote).catch(() => undefined));
  if (!(await pollFor(isSettled, { timeoutMs: DELETED_WITHIN_MS, everyMs: 200 })) || isAskedToLeave()) return;
  const { forgetSession, removeFiles } = await import('../lifecycle/end/remove.ts');
  await forgetSession(bridge, caller);
  markChatsDeleted(bridge, caller.env);
  removeFiles(bridge, caller);
}
