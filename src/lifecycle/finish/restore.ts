import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure, messageOf } from '../../base/failure.ts';
import { isWithin } from '../../base/paths.ts';
import { branchForWorktree } from '../../wire/worktree-names.ts';
import { Git } from '../../workspace/git.ts';
import { addWorktree } from '../../workspace/worktrees/create.ts';
import { worktreeAt } from '../../workspace/worktrees/describe.ts';
import { markWorktree } from '../../workspace/worktrees/record.ts';
import { notify, type Caller } from '../caller.ts';
import type { Profile } from '../profile.ts';
import { refuseTakenWorktree } from '../workspace.ts';

/** Makes the worktree of an archived session again: on its branch, or if that was deleted, anew from its base. */
export async function withWorktreeBack(profile: Profile, caller: Caller): Promise<Profile> {
  const { archived_worktree: old, workspace } = profile;
  if (!old) return profile;
  refuseTakenWorktree(profile);
  const { path, repository: folder } = old;
  if ((await worktreeAt(path, caller.env))?.path !== path) {
    const branch = old.branch ?? branchForWorktree(basename(path));
    const git = Git.inert(folder, caller.env);
    const has = async (name: string | null) => name !== null && Boolean(await git.commitOf(`refs/heads/${name}`));
    const [isExistingBranch, hasBase] = await Promise.all([has(branch), has(old.base)]);
    const wanted = { folder, path, branch, base: hasBase ? old.base : null, isExistingBranch };
    await addWorktree(wanted, caller.env).catch((error: unknown) => {
      const message = `The archived session's worktree cannot be made again. ${messageOf(error)}`;
      throw new Failure('cannot_resume', message, 'Mend that, or start a new session.');
    });
    markWorktree(path, old.mark);
    notify(caller, 'folder_changed', `The session was archived, so its worktree is made again, on ${branch}.`);
  }
  return isWithin(workspace, path) && existsSync(workspace) ? profile : { ...profile, workspace: path };
}
