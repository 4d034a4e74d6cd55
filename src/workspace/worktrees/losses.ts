// What would be gone for good with a worktree. git's own check misses some of it, and the user's settings hide more.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git.ts';

const STATUS = [
  '--porcelain',
  '-z',
  '--no-renames',
  '--untracked-files=normal',
  '--ignored',
  '--ignore-submodules=none',
];
const KINDS: Record<string, string> = { '??': 'untracked', '!!': 'ignored' };

/** Each in a few words, such as ".env (ignored)". A file that was only deleted is no loss. */
export async function lossesOf(git: Git): Promise<string[]> {
  const exists = (path: string) => existsSync(join(git.folder, path));
  const [status, index, commits] = await Promise.all([
    git.records(['status', ...STATUS]),
    git.records(['ls-files', '-z', '-v', '--stage']),
    git.text(['log', '--format=%h %s', 'HEAD', '--not', '--branches', '--tags', '--remotes']),
  ]);
  const changed = status
    .filter((entry) => !/^( D|D )/.test(entry))
    .map((entry) => `${entry.slice(3)} (${KINDS[entry.slice(0, 2)] ?? 'changed'})`);
  const unseen = index.flatMap((entry) => {
    const [, tag, mode, path = ''] = /^(\S) (\d+) \S+ \d\t(.*)$/s.exec(entry) ?? [];
    if (mode === '160000') return exists(`${path}/.git`) ? `${path}/ (a submodule's own commits)` : [];
    return tag !== 'H' && tag !== 'M' && exists(path) ? `${path} (git was told not to look at it)` : [];
  });
  const adrift = commits.split('\n').filter(Boolean);
  return [...changed, ...unseen, ...adrift.map((commit) => `${commit} (a commit on no branch)`)];
}
