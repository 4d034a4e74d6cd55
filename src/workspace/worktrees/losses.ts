// What would be gone for good with a worktree. git's own check misses some of it, and the user's settings hide more.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { Git } from '../git.ts';
import { canBeBroughtBack } from './brought.ts';
import { SLOW } from './describe.ts';
import { linkedAt, recordIn } from './record.ts';

const STATUS = [
  '--porcelain',
  '-z',
  '--no-renames',
  '--untracked-files=normal',
  '--ignored',
  '--ignore-submodules=none',
];
export const IGNORED = 'ignored';
const KINDS: Record<string, string> = { '??': 'untracked', '!!': IGNORED };

/** All that differs from the last commit, but for what was only deleted. */
export async function differencesIn(git: Git): Promise<{ path: string; kind: string }[]> {
  return (await git.records(['status', ...STATUS]))
    .filter((entry) => !/^( D|D )/.test(entry))
    .map((entry) => ({ path: entry.slice(3), kind: KINDS[entry.slice(0, 2)] ?? 'changed' }));
}

/** A submodule's repository goes with the worktree, with its branches and its stash. */
async function hasOwnWork(submodule: string, env: Env): Promise<boolean> {
  const git = Git.inert(submodule, env, SLOW);
  const commits = await git.text(['rev-list', '--max-count=1', '--all', '--not', '--remotes', '--tags']);
  return commits !== '' || (await lossesOf(submodule, env)).length > 0;
}

/** Each in a few words, such as ".env (ignored)". */
export async function lossesOf(root: string, env: Env): Promise<string[]> {
  const git = Git.inert(root, env, SLOW);
  const [differences, index, commits] = await Promise.all([
    differencesIn(git),
    git.records(['ls-files', '-z', '-v', '--stage']),
    git.text(['log', '--format=%h %s', 'HEAD', '--not', '--branches', '--tags', '--remotes']),
  ]);
  const exists = (path: string) => existsSync(join(root, path));
  const submodules = [];
  for (const entry of index) {
    const [, tag, mode, path = ''] = /^(\S) (\d+) \S+ \d\t(.*)$/s.exec(entry) ?? [];
    if (mode === '160000') {
      if (exists(`${path}/.git`) && (await hasOwnWork(join(root, path), env))) submodules.push(path);
    } else if (tag !== 'H' && tag !== 'M' && exists(path))
      differences.push({ path, kind: 'git was told not to look at it' });
  }
  const linked = linkedAt(root);
  const record = linked && recordIn(linked.gitDir).read();
  return [
    ...differences.flatMap(({ path, kind }) => (canBeBroughtBack(path, root, record) ? [] : `${path} (${kind})`)),
    ...submodules.map((path) => `${path}/ (a submodule's own work)`),
    ...commits.split('\n').flatMap((commit) => (commit ? `${commit} (a commit on no branch)` : [])),
  ];
}
