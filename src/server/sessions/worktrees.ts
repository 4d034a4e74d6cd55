import * as z from 'zod';
import { isWithin } from '../../base/paths.ts';
import { stillInUse, Worktree, WorktreeRemoval } from '../../wire/host-frames.ts';
import { Refusal } from '../refusal.ts';
import type { StoredSession } from '../store/stored-session.ts';
import type { Hosts } from '../tunnels/hosts.ts';
import type { Sessions } from './registry.ts';

export const Placement = z.object({
  workspace: z.string().optional(),
  git: z
    .object({ branch_name: z.string(), base_branch: z.string().nullish(), existing_branch: z.boolean().nullish() })
    .nullish(),
});
const Found = z.object({ type: z.literal('directory'), canonical_path: z.string() });
const Created = z.object({ workspace: z.string(), branch: z.string() });

/** Where on a host a session is to run. The host checks the folder, and makes the worktree if one is wanted. */
export async function place(hosts: Hosts, host_id: string, { workspace: path = '~', git }: z.infer<typeof Placement>) {
  const found = Found.safeParse(await hosts.ask(host_id, { kind: 'host.stat', path })).data;
  if (!found) throw new Refusal(400, 'invalid_input', `The folder ${path} does not exist.`);
  if (!git) return { host_id, workspace: found.canonical_path };
  const created = Created.parse(
    await hosts.ask(host_id, { kind: 'host.create_worktree', repo_path: found.canonical_path, ...git }),
  );
  return { host_id, workspace: created.workspace, git_branch: created.branch };
}

/** The worktree that was made for a session, with what its removal would lose and who else uses it. */
export async function worktreeOf(sessions: Sessions, { id, host_id, workspace, git_branch: branch }: StoredSession) {
  if (!workspace || !branch) return undefined;
  const reply = await sessions.hosts.ask(host_id, { kind: 'host.list_worktrees', repo_path: workspace });
  const own = z
    .array(Worktree)
    .parse(reply.worktrees)
    .find((one) => one.branch === branch && !one.is_main);
  if (!own) return undefined;
  const seen = WorktreeRemoval.parse(
    await sessions.hosts.ask(host_id, { kind: 'host.inspect_worktree', worktree_path: own.path }),
  );
  // A fork that has not run is known only here.
  const others = sessions.store
    .sessions(Number.MAX_SAFE_INTEGER)
    .filter((other) => other.id !== id && other.git_branch === branch && isWithin(other.workspace ?? '/', own.path));
  return { ...seen, used_by: [...others.map((other) => other.title ?? other.id.slice(0, 8)), ...seen.used_by] };
}

/**
 * Removes that worktree, and its branch if that is merged. Rejects if another session uses it, or if it holds what git
 * cannot bring back, unless `discard` is the digest of just that.
 */
export async function removeWorktree(sessions: Sessions, session: StoredSession, discard?: string): Promise<void> {
  const own = await worktreeOf(sessions, session);
  if (!own) return;
  if (own.used_by.length > 0) throw new Refusal(409, 'conflict', stillInUse(own.used_by));
  const removal = { worktree_path: own.path, branch: session.git_branch, delete_branch: true, discard };
  await sessions.hosts.ask(session.host_id, { kind: 'host.remove_worktree', ...removal });
}
