import type { Env } from '../base/environment.ts';
import { isWithin } from '../base/paths.ts';
import { Bridge, required } from '../bridge/bridge.ts';
import { profileOf } from './profile.ts';
import { viewOf } from './view.ts';
import { absenceIn } from '../omnigent/sessions/absence.ts';
import type { Client } from '../omnigent/http/client.ts';
import { RemoteSession } from '../omnigent/sessions/remote.ts';

/**
 * The titles of this machine's sessions that work in a worktree, or would at their next start. Those for which the
 * server made it are left out: a request does not say which of them is being deleted, and the server counts them itself.
 */
export async function usersOf(path: string, branch: string | null, client: Client, env: Env): Promise<string[]> {
  const within = Bridge.list(env).filter((one) => one.session.read() && isWithin(profileOf(one, env).workspace, path));
  const ids = within.map(({ session }) => session.read()?.id);
  const titles = [];
  for (const bridge of within) {
    const stored = required(bridge.session);
    // A child and a side chat go with their source.
    if (ids.includes(stored.parent?.id ?? stored.side_chat_of ?? '')) continue;
    const isServers =
      stored.server === client.server &&
      (await new RemoteSession(client, stored.id)
        .snapshot()
        .then(({ git_branch }) => git_branch === branch, absenceIn));
    if (!isServers) titles.push(viewOf(bridge).title ?? stored.id.slice(0, 8));
  }
  return titles;
}
