import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { asFailure, Failure } from '../../base/failure.ts';
import { isWithin } from '../../base/paths.ts';
import { Git } from '../../workspace/git.ts';
import { createWorktree } from '../../workspace/worktrees/create.ts';
import { worktreeAt } from '../../workspace/worktrees/describe.ts';
import { notify, type Caller } from '../caller.ts';
import type { Profile } from '../profile.ts';

/** Makes the worktree of an archived session again: on its branch, or if that was deleted, anew from its base. */
export async function withWorktreeBack(profile: Profile, caller: Caller): Promise<Profile> {
  const { archived_worktree: old, workspace } = profile;
  if (!old) return profile;
  const { env } = caller;
  const inside = (path: string) => {
    const folder = join(path, isWithin(workspace, old.path) ? relative(old.path, workspace) : '');
    return { ...profile, workspace: existsSync(folder) ? folder : path };
  };
  if ((await worktreeAt(old.path, env))?.path === old.path) return inside(old.path);
  const branch = old.branch ?? basename(old.path);
  const git = Git.inert(old.repository, env);
  const has = async (name: string | null) => name !== null && (await git.commitOf(`refs/heads/${name}`)) !== undefined;
  const [isExistingBranch, hasBase] = await Promise.all([has(branch), has(old.base)]);
  const wanted = { folder: old.repository, branch, base: hasBase ? old.base : null, isExistingBranch };
  const { path } = await createWorktree(wanted, env).catch((error: unknown) => {
    const { message, hint } = asFailure(error);
    throw new Failure('cannot_resume', `The archived session's worktree cannot be made again. ${message}`, hint);
  });
  notify(caller, 'folder_changed', `The session was archived, so its worktree is made again, on the branch ${branch}.`);
  return inside(path);
}
