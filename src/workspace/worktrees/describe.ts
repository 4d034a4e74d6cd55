import { existsSync } from 'node:fs';
import type { Env } from '../../base/environment.ts';
import type { Worktree } from '../../wire/host-frames.ts';
import { Git } from '../git.ts';
import { linkedAt, recordIn, type WorktreeFacts } from './record.ts';

export type { WorktreeFacts };

/** For a checkout or a removal. The server waits 150 s for one. */
export const SLOW = { timeoutMs: 140_000 };

/** The worktree that has this folder. Undefined for a main checkout, and outside a repository. */
export async function worktreeAt(folder: string, env: Env): Promise<WorktreeFacts | undefined> {
  const { path, gitDir, commonDir } = linkedAt(folder) ?? {};
  if (!path || !gitDir || !existsSync(folder)) return undefined;
  const git = Git.inert(path, env);
  const headOf = async (dir = '') =>
    (await git.find([`--git-dir=${dir}`, 'symbolic-ref', '--quiet', 'HEAD']))?.replace('refs/heads/', '') ?? null;
  const base = recordIn(gitDir).read()?.base;
  const hasBase = base && (await git.commitOf(`refs/heads/${base}`));
  return { path, branch: await headOf(gitDir), base: hasBase ? base : await headOf(commonDir) };
}

/** All of the repository that has this folder, with the main checkout first. */
export async function worktreesOf(folder: string, env: Env): Promise<Worktree[]> {
  const git = Git.inert(folder, env);
  const records = (await git.text(['worktree', 'list', '--porcelain'])).trim().split('\n\n');
  const [main, ...others] = records.map((record, index) => ({
    path: /^worktree (.*)/m.exec(record)?.[1] ?? '',
    branch: /^branch refs\/heads\/(.*)/m.exec(record)?.[1] ?? null,
    is_main: index === 0,
    detached: /^detached$/m.test(record),
  }));
  if (!main) return [];
  // For a submodule, git lists its own folder in the place of the checkout.
  const checkout = await Git.inert(main.path, env).find(['rev-parse', '--show-toplevel']);
  return [{ ...main, path: checkout ?? main.path }, ...others];
}
