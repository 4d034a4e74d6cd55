import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../base/environment.ts';
import { Failure } from '../base/failure.ts';
import { stillInUse, type HostRequestOf, type Worktree, type WorktreeRemoval } from '../wire/host-frames.ts';
import type { Roots } from './roots.ts';
import { lossesOf } from './worktree-losses.ts';

/** The server waits 150 s. */
const TIMEOUT_MS = 140_000;
const LOSSES_NAMED = 20;

/** The titles of the sessions that need a worktree. */
type Users = (worktree: Worktree) => Promise<string[]>;

/** git's worktrees under the host's roots. */
export class Worktrees {
  constructor(
    private readonly roots: Roots,
    private readonly env: Env,
  ) {}

  async list({ repo_path }: Pick<HostRequestOf<'list_worktrees'>, 'repo_path'>) {
    const all = await this.allOf(await this.roots.require(repo_path));
    return { worktrees: all.filter(({ path }) => this.roots.holds(path)) };
  }

  async create({
    repo_path,
    branch_name,
    base_branch,
    existing_branch,
  }: Omit<HostRequestOf<'create_worktree'>, 'kind' | 'request_id'>) {
    const folder = await this.roots.require(repo_path);
    const [main] = await this.allOf(folder);
    const branch = await this.git(folder, 'check-ref-format', '--branch', branch_name);
    const worktree_path = await this.roots.require(join(`${main?.path}-worktrees`, branch.replaceAll('/', '-')));
    const base = await this.git(
      folder,
      'rev-parse',
      '--verify',
      '--end-of-options',
      `${base_branch ?? 'HEAD'}^{commit}`,
    );
    const words = existing_branch ? ['--', worktree_path, branch] : ['-b', branch, '--', worktree_path, base];
    await this.git(folder, 'worktree', 'add', ...words);
    const subfolder = join(worktree_path, await this.git(folder, 'rev-parse', '--show-prefix')).replace(/\/$/, '');
    return { worktree_path, branch, workspace: existsSync(subfolder) ? subfolder : worktree_path };
  }

  async inspect({ worktree_path }: { worktree_path: string }, users: Users): Promise<WorktreeRemoval> {
    return this.removalOf((await this.linked(worktree_path)).worktree, users);
  }

  private async removalOf(worktree: Worktree, users: Users): Promise<WorktreeRemoval> {
    const { path } = worktree;
    const losses = await lossesOf(
      (...words) => this.git(path, ...words),
      (name) => existsSync(join(path, name)),
    );
    const digest = createHash('sha256')
      .update(JSON.stringify([path, losses]))
      .digest('hex');
    return { path, losses, digest, used_by: await users(worktree) };
  }

  /** A branch that is not merged stays. */
  async remove({ worktree_path, branch, delete_branch, discard }: HostRequestOf<'remove_worktree'>, users: Users) {
    const { main, worktree } = await this.linked(worktree_path);
    const { path, losses, digest, used_by } = await this.removalOf(worktree, users);
    if (used_by.length > 0) throw new Failure('usage', stillInUse(used_by), '');
    if (losses.length > 0 && discard !== digest) {
      const more = losses.length > LOSSES_NAMED ? `, and ${losses.length - LOSSES_NAMED} more` : '';
      const message = `${path} stays, because git could not bring back: ${losses.slice(0, LOSSES_NAMED).join(', ')}${more}.`;
      throw new Failure('usage', message, 'To give that up, remove it with git worktree remove --force.');
    }
    await this.git(main.path, 'worktree', 'remove', '--force', '--', path);
    if (delete_branch && branch && branch === worktree.branch)
      await this.git(main.path, 'branch', '--delete', '--', branch);
    return {};
  }

  private async linked(named: string): Promise<{ main: Worktree; worktree: Worktree }> {
    const path = await this.roots.require(named);
    const [main, ...others] = await this.allOf(path);
    const worktree = others.find((one) => one.path === path);
    if (main && worktree) return { main, worktree };
    throw new Failure('usage', `${path} is no linked worktree.`, 'It was left as it is.');
  }

  /** The main one first. */
  private async allOf(folder: string): Promise<Worktree[]> {
    const records = (await this.git(folder, 'worktree', 'list', '--porcelain')).split('\n\n');
    return records.map((record, index) => ({
      path: /^worktree (.*)/m.exec(record)?.[1] ?? '',
      branch: /^branch refs\/heads\/(.*)/m.exec(record)?.[1] ?? null,
      is_main: index === 0,
      detached: /^detached$/m.test(record),
    }));
  }

  /** In English, because Omnigent tells a plain folder by git's words. */
  private async git(cwd: string, ...words: string[]): Promise<string> {
    const env = { ...this.env, LC_ALL: 'C' };
    const result = await execa('git', words, {
      cwd,
      env,
      extendEnv: false,
      stdin: 'ignore',
      timeout: TIMEOUT_MS,
      reject: false,
    });
    if (!result.failed) return result.stdout;
    throw new Failure('bad_file', `git refused: ${result.stderr || result.originalMessage}`, '');
  }
}
