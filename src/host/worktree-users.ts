import type { Env } from '../base/environment.ts';
import { isWithin } from '../base/paths.ts';
import { Bridge } from '../bridge/bridge.ts';
import { profileOf } from '../lifecycle/profile.ts';
import { viewOf } from '../lifecycle/view.ts';
import { absenceIn } from '../omnigent/sessions/absence.ts';
import type { Client } from '../omnigent/http/client.ts';
import { RemoteSession } from '../omnigent/sessions/remote.ts';

/**
 * The titles of this machine's sessions that work in a worktree, or would at their next start. Those for which the
 * server made it are left out: a request does not say which of them is being deleted, and the server counts them itself.
 */
export async function usersOf(path: string, branch: string | null, client: Client, env: Env): Promise<string[]> {
  const titles = [];
  for (const bridge of Bridge.list(env)) {
    const stored = bridge.session.read();
    if (!stored || !isWithin(profileOf(bridge, env).workspace, path)) continue;
    const isServers =
      stored.server === client.server &&
      (await new RemoteSession(client, stored.id)
        .snapshot()
        .then(({ git_branch }) => git_branch === branch, absenceIn));
    if (!isServers) titles.push(viewOf(bridge).title ?? stored.id.slice(0, 8));
  }
  return titles;
}
