// What would be gone for good with a worktree. git's own check misses some of it, and the user's settings hide more.

/** Runs git in the worktree, and resolves to its output. */
type Git = (...words: string[]) => Promise<string>;

const STATUS = [
  '--porcelain',
  '-z',
  '--no-renames',
  '--untracked-files=normal',
  '--ignored',
  '--ignore-submodules=none',
];
const KINDS: Record<string, string> = { '??': 'untracked', '!!': 'ignored' };

const entriesOf = (output: string) => output.split('\0').filter(Boolean);

/** Each in a few words, such as ".env (ignored)". A file that was only deleted is no loss. */
export async function lossesOf(git: Git, exists: (path: string) => boolean): Promise<string[]> {
  const [status, index, commits] = await Promise.all([
    git('status', ...STATUS),
    git('ls-files', '-z', '-v', '--stage'),
    git('log', '--format=%h %s', 'HEAD', '--not', '--branches', '--tags', '--remotes'),
  ]);
  const changed = entriesOf(status)
    .filter((entry) => !/^( D|D )/.test(entry))
    .map((entry) => `${entry.slice(3)} (${KINDS[entry.slice(0, 2)] ?? 'changed'})`);
  const unseen = entriesOf(index).flatMap((entry) => {
    const [, tag, mode, path = ''] = /^(\S) (\d+) \S+ \d\t(.*)$/s.exec(entry) ?? [];
    if (mode === '160000') return exists(`${path}/.git`) ? `${path}/ (a submodule's own commits)` : [];
    return tag !== 'H' && tag !== 'M' && exists(path) ? `${path} (git was told not to look at it)` : [];
  });
  const adrift = commits.split('\n').filter(Boolean);
  return [...changed, ...unseen, ...adrift.map((commit) => `${commit} (a commit on no branch)`)];
}
