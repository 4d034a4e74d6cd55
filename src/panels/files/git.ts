import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { hasCode, messageOf } from '../../base/failure.ts';
import { excerpt } from '../../base/text.ts';
import { Refused } from './refused.ts';

/** Omnigent waits ten seconds for an answer. */
const TIMEOUT_MS = 8000;
const MAX_OUTPUT_BYTES = 16 * 2 ** 20;

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  // A partial clone would fetch what it lacks, through programs that its configuration names.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};
const SETTINGS = ['core.fsmonitor=', 'core.hooksPath=/dev/null'];

/** Reads the repository around a folder. It writes nothing, and runs no program that a configuration names. */
export class Git {
  /** The folder's path in the repository: empty, or with a final slash. */
  prefix = '';
  private readonly settings = [...SETTINGS];

  private constructor(private readonly folder: string) {}

  /** Undefined outside a work tree, and where git is not installed. */
  static async at(folder: string): Promise<Git | undefined> {
    const git = new Git(folder);
    const found = await git.run('rev-parse', '--is-inside-work-tree', '--show-prefix').catch((error: Error) => {
      if (!hasCode(error.cause, 'ENOENT') && !error.message.includes('not a git repository')) throw error;
    });
    const [, prefix] = /^true\n(.*)\n$/s.exec(found?.toString() ?? '') ?? [];
    if (prefix === undefined) return undefined;
    git.prefix = prefix;
    // Even `git status` passes files through their filters, and no option turns them all off.
    for (const key of await git.records('config', '-z', '--name-only', '--list')) {
      if (!/^filter\..*\.(clean|process|required)$/s.test(key)) continue;
      if (/[=\uFFFD]/.test(key)) throw new Refused(500, 'git_failed', `Rename ${key}: it cannot be turned off.`);
      git.settings.push(`${key}=`);
    }
    return git;
  }

  /** The output of a command that was given `-z`. */
  async records(...args: string[]): Promise<string[]> {
    return (await this.run(...args)).toString().split('\0').slice(0, -1);
  }

  async hasCommit(): Promise<boolean> {
    return (await this.run('rev-list', '-1', '--ignore-missing', 'HEAD', '--')).length > 0;
  }

  /** False on a file system where every file looks executable. */
  async heedsModes(): Promise<boolean> {
    return (await this.run('config', '--type=bool', '--default=true', 'core.fileMode')).includes('true');
  }

  async run(...args: string[]): Promise<Buffer> {
    const settings = this.settings.flatMap((setting) => ['-c', setting]);
    try {
      const { stdout } = await promisify(execFile)('git', [...settings, ...args], {
        cwd: this.folder,
        env: { ...process.env, ...ENVIRONMENT },
        encoding: 'buffer',
        timeout: TIMEOUT_MS,
        maxBuffer: MAX_OUTPUT_BYTES,
      });
      return stdout;
    } catch (cause) {
      const { stderr, killed } = cause as { stderr?: Buffer; killed?: boolean };
      const why = killed ? `it took over ${TIMEOUT_MS / 1000} s` : stderr?.toString() || messageOf(cause);
      throw Object.assign(new Refused(500, 'git_failed', `git ${args[0]} failed: ${excerpt(why, 400)}`), { cause });
    }
  }
}
