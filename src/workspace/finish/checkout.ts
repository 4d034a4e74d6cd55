import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { Failure, hasCode } from '../../base/failure.ts';
import { withLock } from '../../base/lock.ts';
import type { UncommittedFile } from '../../wire/finish.ts';
import { Git, type GitOptions, type GitOutcome } from '../git.ts';

/** A hook may run a project's whole test suite. */
const HOOKS_TIMEOUT_MS = 30 * 60_000;
const NAMED_AT_MOST = 20;
const LAST_CHARS = 6000;

/** By the file that git keeps while one is under way. */
const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
} as const;

/** With the output of `pathspecs` as its input, git takes any number of paths. */
export const PATHS_FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];
export const pathspecs = (paths: string[]) => paths.map((path) => `:(literal)${path}\0`).join('');

export function listed(names: string[]): string {
  const more = names.length > NAMED_AT_MOST ? `, and ${names.length - NAMED_AT_MOST} more` : '';
  return names.slice(0, NAMED_AT_MOST).join(', ') + more;
}

/** `what` went wrong, with the end of what git and the user's hooks printed, line by line. */
export function failureOf(what: string, { stdout, words }: GitOutcome, hint: string): Failure {
  const output = `${stdout.toString().trim()}\n${words}`.trim();
  const end = output.length > LAST_CHARS ? `…${output.slice(-LAST_CHARS)}` : output;
  return new Failure('git_failed', `${what}${end && `\n${end}\n`}`, hint);
}

export interface Change extends UncommittedFile {
  isUntracked: boolean;
  isStaged: boolean;
  isInConflict: boolean;
}

/** The top of a main checkout or of a worktree. */
export class Checkout {
  /** For questions. */
  readonly git: Git;

  private constructor(
    readonly path: string,
    readonly gitDir: string,
    readonly commonDir: string,
    readonly env: Env,
  ) {
    this.git = Git.inert(path, env);
  }

  /** Undefined outside a repository. */
  static async at(folder: string, env: Env): Promise<Checkout | undefined> {
    const question = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
    const [path, own, common] = (await Git.inert(folder, env).find(question))?.split('\n') ?? [];
    return path && own && common ? new Checkout(path, own, common, env) : undefined;
  }

  /** For changes. */
  asUser(options: GitOptions = {}): Git {
    return Git.asUser(this.path, this.env, { timeoutMs: HOOKS_TIMEOUT_MS }).with(options);
  }

  async branch(): Promise<string | null> {
    return (await this.git.find(['symbolic-ref', '--quiet', 'HEAD']))?.replace('refs/heads/', '') ?? null;
  }

  setting(key: string): Promise<string | undefined> {
    return this.git.find(['config', '--get', key]);
  }

  /** The git command that has stopped halfway here, if any. */
  get operation() {
    return Object.entries(OPERATIONS).find(([file]) => existsSync(join(this.gitDir, file)))?.[1];
  }

  halfway(): Failure {
    const { path, operation } = this;
    const hint = `Finish it, or give it up with \`git ${operation} --abort\`.`;
    return new Failure('busy', `${path} is in the middle of a ${operation}.`, hint);
  }

  /** All that is not committed, but for ignored files and repositories within this one. */
  async changes(): Promise<Change[]> {
    const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=dirty'];
    const changes = new Map<string, Change>();
    for (const record of await this.git.records(['status', ...options])) {
      const [code, path] = [record.slice(0, 2), record.slice(3)];
      if (path.endsWith('/')) continue;
      // A file that was only taken out of the index is listed twice.
      const isListed = changes.has(path);
      changes.set(path, {
        path,
        status: isListed ? 'modified' : code.includes('D') ? 'deleted' : /[?A]/.test(code) ? 'added' : 'modified',
        isUntracked: code === '??',
        isStaged: isListed || !/^[ ?]/.test(code),
        isInConflict: /U|AA|DD/.test(code),
      });
    }
    return [...changes.values()];
  }

  /** The files that have gained git's conflict markers since `before`: in the tree `after`, or else on disk. */
  async markedSince(before: string, after?: string): Promise<string[]> {
    const trees = after ? [after] : [];
    const diff = ['diff', '--name-only', '-z', '--find-renames', '--no-textconv', '-G^(<{7}|>{7}) '];
    const touched = await this.git.records([...diff, before, ...trees, '--']);
    if (touched.length === 0) return [];
    const grep = ['grep', '-lzIE', '--no-color', '^(<{7}|>{7}) ', ...trees, '--', ...touched];
    const found = (await this.git.find(grep))?.split('\0').slice(0, -1) ?? [];
    return found.map((name) => (after ? name.slice(after.length + 1) : name));
  }

  /** Runs `work` while no other commit or merge of ours does in this checkout, or with `commonDir` in the repository. */
  alone<T>(work: () => Promise<T>, dir = this.gitDir): Promise<T> {
    return withLock(join(dir, 'omni-qwen'), work).catch((error: unknown) => {
      if (!hasCode(error, 'ELOCKED')) throw error;
      throw new Failure('busy', 'Another commit or merge is still under way here.', 'Try again when it is done.');
    });
  }
}

export const markersLeft = (paths: string[]) =>
  new Failure(
    'conflict',
    `Conflict markers are left in ${listed(paths)}.`,
    'Have them resolved. If they belong there, use git itself for this step.',
  );
