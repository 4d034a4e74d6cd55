import { createHash } from 'node:crypto';
import type { Env } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { stillInUse, type Worktree, type WorktreeRemoval } from '../../wire/host-frames.ts';
import { Git } from '../git.ts';
import { SLOW, worktreesOf } from './describe.ts';
import { lossesOf } from './losses.ts';

const LOSSES_NAMED = 20;

/** The titles of the sessions that need a worktree. */
export type Users = (worktree: Worktree) => Promise<string[]>;

export interface Removal {
  /** The worktree's real path. */
  path: string;
  /** It is deleted too, if the worktree is on it. */
  branch?: string | null;
  /** The digest of the losses to which the user has said yes. */
  discard?: string | null;
}

async function linked(path: string, env: Env): Promise<{ main: Worktree; worktree: Worktree }> {
  const [main, ...others] = await worktreesOf(path, env);
  const worktree = others.find((one) => one.path === path);
  if (main && worktree) return { main, worktree };
  throw new Failure('usage', `${path} is no linked worktree.`, 'It was left as it is.');
}

async function removalOf(worktree: Worktree, users: Users, env: Env): Promise<WorktreeRemoval> {
  const { path } = worktree;
  const losses = await lossesOf(path, env);
  const digest = createHash('sha256')
    .update(JSON.stringify([path, losses]))
    .digest('hex');
  return { path, losses, digest, used_by: await users(worktree) };
}

/** What would be lost with the worktree at this real path, and who else uses it. */
export async function inspectRemoval(path: string, users: Users, env: Env): Promise<WorktreeRemoval> {
  return removalOf((await linked(path, env)).worktree, users, env);
}

/** Rejects if it is in use, or has losses without a yes. A branch that is not merged stays, and that rejects too. */
export async function removeWorktree({ path, branch, discard }: Removal, users: Users, env: Env): Promise<void> {
  const { main, worktree } = await linked(path, env);
  const { losses, digest, used_by } = await removalOf(worktree, users, env);
  if (used_by.length > 0) throw new Failure('usage', stillInUse(used_by), '');
  if (losses.length > 0 && discard !== digest) {
    const more = losses.length > LOSSES_NAMED ? `, and ${losses.length - LOSSES_NAMED} more` : '';
    const message = `${path} stays, because git could not bring back: ${losses.slice(0, LOSSES_NAMED).join(', ')}${more}.`;
    throw new Failure('usage', message, 'To give that up, remove it with git worktree remove --force.');
  }
  const git = Git.asUser(main.path, env, SLOW);
  await git.text(['worktree', 'remove', '--force', '--', path]);
  if (branch && branch === worktree.branch) await git.text(['branch', '--delete', '--', branch]);
}
