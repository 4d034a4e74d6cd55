// Worktrees lie where qwen puts its own, and have the branches that it expects, so that its commands work on them.
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { readText } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { destinationOf } from '../../base/paths.ts';
import { excerpt } from '../../base/text.ts';
import { branchForWorktree, WORKTREE_PREFIX } from '../../wire/worktree-names.ts';
import { Git } from '../git.ts';
import { SLOW, worktreesOf } from './describe.ts';
import { furnish } from './furnish.ts';
import { OWNER_FILE } from './record.ts';

export interface WantedWorktree {
  /** Any folder of the repository. */
  folder: string;
  /** A name for the worktree, or a branch. */
  name: string;
  /** What it starts from. The default is what the folder has checked out. */
  base?: string | null;
  isExistingBranch?: boolean | null;
  /** Rejects if the worktree may not be at this path. */
  checkPath?: (path: string) => Promise<unknown>;
}

interface Placed extends Omit<WantedWorktree, 'name' | 'checkPath'> {
  path: string;
  branch: string;
}

function freePath(repository: string, branch: string): string {
  const words = branch.replace(WORKTREE_PREFIX, '').replaceAll(/[^\w.-]+/g, '-');
  const name = words.replace(/^[.-]+|-+$/g, '').slice(0, 60) || 'task';
  for (let number = 1; ; number++) {
    const path = destinationOf(join(repository, '.qwen/worktrees', number > 1 ? `${name}-${number}` : name));
    if (!existsSync(path)) return path;
  }
}

/** Makes a worktree that has all but its set-up. `workspace` is the place of the wanted folder in it. */
export async function createWorktree({ name, checkPath, ...wanted }: WantedWorktree, env: Env) {
  const git = Git.asUser(wanted.folder, env);
  const [main] = await worktreesOf(wanted.folder, env);
  const branch = wanted.isExistingBranch ? name : branchForWorktree(name);
  if ((await git.find(['check-ref-format', '--branch', branch])) !== branch)
    throw new Failure('usage', `"${name}" cannot name a worktree.`, 'Use letters, digits, "-" and "/".');
  const commonDir = await git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']);
  // Two requests at once could choose the same path.
  const path = await withLock(join(commonDir, 'omni-qwen-worktrees'), async () => {
    const free = freePath(main?.path ?? '', branch);
    await checkPath?.(free);
    await addWorktree({ ...wanted, branch, path: free }, env);
    return free;
  });
  const subfolder = join(path, await git.text(['rev-parse', '--show-prefix'])).replace(/\/$/, '');
  return { path, branch, workspace: existsSync(subfolder) ? subfolder : path };
}

/** The same at a given path. A failure leaves neither a folder nor a new branch. */
export async function addWorktree(placed: Placed, env: Env): Promise<void> {
  const { folder, path, branch, isExistingBranch } = placed;
  const git = Git.asUser(folder, env, SLOW);
  const [main, ...others] = await worktreesOf(folder, env);
  const start = await startOf(placed, git);
  if (existsSync(path)) throw new Failure('usage', `${path} exists already.`, 'Choose another name.');
  for (const other of others)
    if ((other.path === path || other.branch === branch) && !existsSync(other.path))
      await git.text(['worktree', 'remove', '--', other.path]);
  const user = [main, ...others].find((one) => one?.branch === branch && existsSync(one.path));
  if (user)
    throw new Failure('usage', `The branch ${branch} is checked out in ${user.path}.`, 'Start the session there.');

  await keepOutOfStatus(Git.inert(main?.path ?? folder, env));
  try {
    const words = isExistingBranch ? ['--', path, branch] : ['-b', branch, '--', path, start];
    const { exitCode, words: said } = await git.attempt(['worktree', 'add', '--quiet', ...words]);
    if (exitCode !== 0) {
      const cause = existsSync(path) && exitCode ? "the repository's post-checkout hook failed" : 'git failed';
      throw new Failure('git_failed', `No worktree was made, as ${cause}: ${excerpt(said, 1000)}`, 'Mend that first.');
    }
    await furnish({ path, from: folder, repository: main?.path ?? folder, base: await baseOf(placed, git) }, env);
  } catch (error) {
    await git.attempt(['worktree', 'remove', '--force', '--force', '--', path]);
    if (!isExistingBranch) await git.attempt(['update-ref', '-d', `refs/heads/${branch}`, start]);
    throw error;
  }
}

/** The commit that a new branch begins at. */
async function startOf({ branch, base, isExistingBranch }: Placed, git: Git): Promise<string> {
  const tip = await git.commitOf(`refs/heads/${branch}`);
  if (isExistingBranch && tip) return tip;
  if (isExistingBranch) throw new Failure('usage', `There is no branch ${branch}.`, 'Choose one that exists.');
  const branches = (await git.text(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  const rival = branches.find((other) => `${other}/`.startsWith(`${branch}/`) || branch.startsWith(`${other}/`));
  if (rival) {
    const cause = tip ? 'exists already' : `leaves no room for ${branch}`;
    throw new Failure('usage', `The branch ${rival} ${cause}.`, 'Choose another name.');
  }
  const start = await git.commitOf(base || 'HEAD');
  if (start) return start;
  if (await git.commitOf('HEAD'))
    throw new Failure('usage', `There is no branch or commit "${base}".`, 'Choose another to start from.');
  throw new Failure('usage', 'A worktree starts from a commit, and there is none yet.', 'Make a first commit.');
}

/** The local branch that it comes from, which for `origin/main` is `main`. */
async function baseOf({ base }: Placed, git: Git): Promise<string | null> {
  const name = await git.find(['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', base || 'HEAD']);
  const local = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(name ?? '')?.[1];
  return local && (await git.commitOf(`refs/heads/${local}`)) ? local : null;
}

/** Through git's own list for this clone, since a `.gitignore` would itself be a change. */
async function keepOutOfStatus(git: Git): Promise<void> {
  const list = await git.text(['rev-parse', '--path-format=absolute', '--git-path', 'info/exclude']);
  const text = readText(list) ?? '';
  // qwen 0.24.4 leaves such a file, with a comment and this one rule.
  const isQwens = /^#.*\nworktrees\/\n$/.test(readText(join(git.folder, '.qwen/.gitignore')) ?? '');
  const wanted = ['/.qwen/worktrees/', OWNER_FILE, ...(isQwens ? ['/.qwen/.gitignore'] : [])];
  const missing = wanted.filter((rule) => !text.split(/\r?\n/).includes(rule));
  if (missing.length === 0) return;
  mkdirSync(dirname(list), { recursive: true });
  appendFileSync(list, `${/[^\n]$/.test(text) ? '\n' : ''}${missing.join('\n')}\n`);
}
