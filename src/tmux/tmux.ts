import { dirname } from 'node:path';
import { execa } from 'execa';
import { Failure } from '../base/failure.ts';
import { assertOwnFolder, replaceFile } from '../base/files.ts';
import { requireProgram } from '../base/programs.ts';
import { isOlder } from '../base/text.ts';
import config from './tmux.conf';

export const TARGET = 'qwen';
/** The option that holds when the web last typed, in epoch milliseconds. */
export const TYPED_AT = '@typed_at';
const TYPED_LATELY_MS = 60_000;
const MINIMUM_VERSION = '3.2';

export interface Size {
  columns: number;
  rows: number;
}

/** tmux's version, if it is installed and new enough. */
export async function requireTmux(): Promise<string> {
  const version = (await execa(requireProgram('tmux'), ['-V'])).stdout.replace('tmux ', '');
  if (!isOlder(version, MINIMUM_VERSION)) return version;
  throw new Failure('missing_program', `tmux ${version} is too old.`, `Install tmux ${MINIMUM_VERSION} or later.`);
}

/** tmux reads a word that ends in ";" as the end of a command. */
const escapeWord = (word: string) => word.replace(/;$/, '\\;');

/** Keeps "#[" in a status text from being read as a style. */
const escapeStatus = (text: string) => text.replaceAll('#', '##');

/** A link may hold a sign-in ticket, so it goes through a file and not a command line. */
const linkSetting = (link: string) => `set -g @link '${escapeStatus(link).replaceAll("'", '%27')}'\n`;

/** The command that puts `text` on the status line, for somebody else to run later. */
export const stateCommand = (socket: string, text: string) => [
  'tmux',
  '-S',
  socket,
  'set',
  '-g',
  '@state',
  escapeStatus(text),
];

/** One private tmux server. It reads no configuration but ours, and knows no other server. */
export class Tmux {
  constructor(readonly socket: string) {}

  /** Starts the server with `command` in its one pane, which inherits `env` and `cwd`. Returns the server's pid. */
  async start(options: {
    command: string[];
    cwd: string;
    env: NodeJS.ProcessEnv;
    size: Size;
    link: string;
  }): Promise<number> {
    const { command, cwd, env, size, link } = options;
    const configFile = this.writeConfig(`${config}${linkSetting(link)}`);
    const dimensions = ['-x', String(size.columns), '-y', String(Math.max(size.rows - 1, 1))];
    const args = this.argsFor([
      ['new-session', '-d', '-s', TARGET, ...dimensions, '-P', '-F', '#{pid}', '--', ...command],
    ]);
    // The environment is inherited and never passed with -e, which would show it in the process list.
    const { stdout } = await execa('tmux', ['-f', configFile, ...args], {
      cwd,
      env,
      extendEnv: false,
      stdin: 'ignore',
    });
    return Number(stdout);
  }

  /** Gives this process's terminal to the session until it is detached or over. */
  async attach(): Promise<void> {
    const trueColor = /^(truecolor|24bit)$/.test(process.env.COLORTERM ?? '') ? ['-T', 'RGB'] : [];
    const args = [...trueColor, ...this.argsFor([['attach-session', '-t', TARGET]])];
    // The client draws through its standard input, so ignoring its output only hides "[exited]".
    const client = await execa('tmux', args, {
      stdin: 'inherit',
      stdout: 'ignore',
      env: { TMUX: undefined },
      reject: false,
    });
    if (client.failed && client.stderr && (await this.isRunning())) {
      throw new Failure(
        'internal',
        `tmux could not use this terminal (${client.stderr}).`,
        'Check TERM, then resume the session.',
      );
    }
  }

  /** Runs commands as one sequence, with nothing else in between. */
  async run(...commands: string[][]): Promise<string> {
    return (await execa('tmux', this.argsFor(commands), { stdin: 'ignore', timeout: 10_000 })).stdout;
  }

  isRunning(): Promise<boolean> {
    return this.run(['has-session', '-t', TARGET]).then(
      () => true,
      () => false,
    );
  }

  /** Whether a person is at the session: at a terminal, or typing on the web. A page that is merely open is nobody. */
  async isAttached(): Promise<boolean> {
    const output = await this.run(
      ['display', '-p', '-t', TARGET, `typed at #{${TYPED_AT}}`],
      ['list-clients', '-t', TARGET, '-F', '#{?client_control_mode,page,terminal}'],
    );
    return output.includes('terminal') || Date.now() - Number(/\d+/.exec(output)?.[0]) < TYPED_LATELY_MS;
  }

  async capture(): Promise<{ title: string; lines: string[] }> {
    const output = await this.run(['display', '-p', '-t', TARGET, '#T'], ['capture-pane', '-p', '-t', TARGET]);
    const [title = '', ...lines] = output.trimEnd().split('\n');
    return { title, lines };
  }

  /** Leaves copy mode first, which would take the keys for itself. */
  async press(...keys: string[]): Promise<void> {
    await this.run(['copy-mode', '-q', '-t', TARGET], ['send-keys', '-t', TARGET, ...keys]);
  }

  /** A bracketed paste, so that a new line in `text` does not submit it. */
  async paste(text: string): Promise<void> {
    const args = this.argsFor([
      ['load-buffer', '-b', 'paste', '-'],
      ['paste-buffer', '-dpr', '-b', 'paste', '-t', TARGET],
    ]);
    await execa('tmux', args, { input: text, timeout: 10_000 });
  }

  async showLink(link: string): Promise<void> {
    await this.run(['source-file', this.writeConfig(linkSetting(link))]);
  }

  async showState(text: string): Promise<void> {
    await this.run(['set', '-g', '@state', escapeStatus(text)]);
  }

  async kill(): Promise<void> {
    await this.run(['kill-server']).catch(() => {});
  }

  protected writeConfig(text: string): string {
    replaceFile(`${this.socket}.conf`, text);
    return `${this.socket}.conf`;
  }

  /** The arguments that make tmux run `commands` on this server. */
  argsFor(commands: string[][]): string[] {
    assertOwnFolder(dirname(this.socket));
    return ['-u', '-S', this.socket, ...commands.flatMap((command) => [';', ...command.map(escapeWord)]).slice(1)];
  }
}
