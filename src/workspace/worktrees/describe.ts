import type { Env } from '../../base/environment.ts';
import type { Worktree } from '../../wire/host-frames.ts';
import { Git } from '../git.ts';

/** For a checkout or a removal. The server waits 150 s for one. */
export const SLOW = { timeoutMs: 140_000 };

/** A linked worktree. `base` is the branch that it came from, and that it is merged into. */
export interface WorktreeFacts {
  path: string;
  branch: string | null;
  base: string | null;
}

/** The worktree that has this folder. Undefined for a main checkout, and outside a repository. */
export async function worktreeAt(folder: string, env: Env): Promise<WorktreeFacts | undefined> {
  const git = Git.inert(folder, env);
  const found = await git.find([
    'rev-parse',
    '--path-format=absolute',
    '--show-toplevel',
    '--git-dir',
    '--git-common-dir',
  ]);
  const [path, own, common] = found?.split('\n') ?? [];
  if (!path || !common || own === common) return undefined;
  const branchIn = async (gitDir = '') =>
    (await git.find([`--git-dir=${gitDir}`, 'symbolic-ref', '--quiet', '--short', 'HEAD'])) ?? null;
  return { path, branch: await branchIn(own), base: await branchIn(common) };
}

/** All of the repository that has this folder, with the main checkout first. */
export async function worktreesOf(folder: string, env: Env): Promise<Worktree[]> {
  const records = (await Git.inert(folder, env).text(['worktree', 'list', '--porcelain'])).trim().split('\n\n');
  return records.map((record, index) => ({
    path: /^worktree (.*)/m.exec(record)?.[1] ?? '',
    branch: /^branch refs\/heads\/(.*)/m.exec(record)?.[1] ?? null,
    is_main: index === 0,
    detached: /^detached$/m.test(record),
  }));
}
