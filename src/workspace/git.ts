import { execa } from 'execa';
import type { Env } from '../base/environment.ts';
import { Failure } from '../base/failure.ts';
import { excerpt } from '../base/text.ts';

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

/** A command of ours that a git hook runs would otherwise work on that hook's repository. */
const OF_ANOTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/;

const INERT_VARIABLES = {
  GIT_LITERAL_PATHSPECS: '1',
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone would fetch what it lacks, through programs that its configuration names.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
};
const INERT_SETTINGS = ['core.fsmonitor=', 'core.hooksPath=/dev/null'];

export interface GitOptions {
  /** Each as `key=value`. */
  settings?: string[];
  variables?: Env;
  timeoutMs?: number;
  /** Takes the terminal from git and all that it starts, so that ssh cannot wait at a prompt there. */
  isDetached?: boolean;
}

export interface GitOutcome {
  /** Undefined if git did not start, or was ended. */
  exitCode?: number;
  stdout: Buffer;
  /** git's standard error, or why it has no exit code. */
  words: string;
}

/** Runs git in one folder, in English and with no terminal. */
export class Git {
  private constructor(
    readonly folder: string,
    private readonly env: Env,
    private readonly options: GitOptions,
  ) {}

  /** As at the user's shell, with their hooks, filters and credentials. It is for what the user has asked for. */
  static asUser(folder: string, env: Env, options: GitOptions = {}): Git {
    const own = Object.entries(env).filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name));
    return new Git(folder, Object.fromEntries(own), options);
  }

  /**
   * Runs no hook or monitor, fetches nothing, and takes no path for a pattern. `status` and `diff` still run the
   * filters of the user's repository.
   */
  static inert(folder: string, env: Env, options: GitOptions = {}): Git {
    return Git.asUser(folder, env, { settings: INERT_SETTINGS, variables: INERT_VARIABLES }).with(options);
  }

  with({ settings = [], variables, ...rest }: GitOptions): Git {
    return new Git(this.folder, this.env, {
      ...this.options,
      ...rest,
      settings: [...(this.options.settings ?? []), ...settings],
      variables: { ...this.options.variables, ...variables },
    });
  }

  /** Never rejects. */
  async attempt(args: string[], input: string | Buffer = ''): Promise<GitOutcome> {
    const { settings = [], variables, timeoutMs = TIMEOUT_MS, isDetached } = this.options;
    const result = await execa('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.folder,
      env: { ...this.env, LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0', ...variables },
      extendEnv: false,
      input,
      encoding: 'buffer',
      stripFinalNewline: false,
      timeout: timeoutMs,
      maxBuffer: MAX_OUTPUT_BYTES,
      detached: isDetached,
      reject: false,
    });
    const { exitCode, stdout, stderr, timedOut, originalMessage = '' } = result;
    const said = Buffer.from(stderr ?? []).toString();
    const words = timedOut ? `It took over ${timeoutMs / 1000} s.` : said.trim() || originalMessage;
    return { exitCode, stdout: Buffer.from(stdout ?? []), words };
  }

  /** Rejects with git's own words if it fails. */
  async bytes(args: string[], input?: string | Buffer): Promise<Buffer> {
    const { exitCode, stdout, words } = await this.attempt(args, input);
    if (exitCode === 0) return stdout;
    throw new Failure('git_failed', `git ${args[0]} failed: ${excerpt(words, 1000)}`, '');
  }

  /** The output without its last line feed. */
  async text(args: string[], input?: string | Buffer): Promise<string> {
    return (await this.bytes(args, input)).toString().replace(/\n$/, '');
  }

  /** The output of a command that was given `-z`. */
  async records(args: string[], input?: string | Buffer): Promise<string[]> {
    return (await this.bytes(args, input)).toString().split('\0').slice(0, -1);
  }

  /** The output of a question that git answers with a failure when there is no such thing. */
  async find(args: string[]): Promise<string | undefined> {
    const { exitCode, stdout } = await this.attempt(args);
    return exitCode === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  commitOf(name: string): Promise<string | undefined> {
    return this.find(['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  }
}
