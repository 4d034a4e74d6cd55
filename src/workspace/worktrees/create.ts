import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { Git } from '../git.ts';
import { SLOW, worktreesOf } from './describe.ts';

export interface WantedWorktree {
  /** Any folder of the repository. */
  folder: string;
  branch: string;
  base?: string | null;
  isExistingBranch?: boolean | null;
  /** Rejects if the worktree may not be at this path. */
  checkPath?: (path: string) => Promise<unknown>;
}

export async function createWorktree(wanted: WantedWorktree, env: Env) {
  const git = Git.asUser(wanted.folder, env, SLOW);
  const [main] = await worktreesOf(wanted.folder, env);
  const branch = await git.text(['check-ref-format', '--branch', wanted.branch]);
  const path = join(`${main?.path}-worktrees`, branch.replaceAll('/', '-'));
  await wanted.checkPath?.(path);
  const base = await git.text(['rev-parse', '--verify', '--end-of-options', `${wanted.base ?? 'HEAD'}^{commit}`]);
  await git.text([
    'worktree',
    'add',
    ...(wanted.isExistingBranch ? ['--', path, branch] : ['-b', branch, '--', path, base]),
  ]);
  const subfolder = join(path, await git.text(['rev-parse', '--show-prefix'])).replace(/\/$/, '');
  return { path, branch, workspace: existsSync(subfolder) ? subfolder : path };
}
