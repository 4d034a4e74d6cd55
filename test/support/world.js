import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { readFile as readFileLater } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { lineCount, readFile, writeFile } from './files.js';
import { MODEL, startModel } from './model.js';
import { OMNIGENT_QUIET } from './omnigent.js';
import { OMNI_QWEN, QWEN, ROOT, scratchFolder } from './paths.js';
import { sharedServer } from './servers.js';
import { SIDE_USAGE } from './side-calls.js';
import { IS_RELEASE } from './suite.js';
import { pane, sessionArgs } from './terminal.js';
import { until } from './wait.js';
import { webSession } from './web.js';

/** qwen's defaults, without telemetry and updates. It is signed in, and asks a person where it would ask a model. */
export const QWEN_SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
  security: { auth: { selectedType: 'openai' } },
  tools: { approvalMode: 'default' },
};

export { readFile, writeFile };

/** As a world's `server`: none is named, so the built-in one starts by itself. */
export const NO_SERVER = {};

/** qwen loads itself once only to start itself again, for more heap and to restart on request. This spares that. */
const QUICK_QWEN = { QWEN_CODE_NO_RELAUNCH: 'true' };

const { TEST_STARVE_QWEN, TEST_DELAY_RECORDS } = process.env;
const SLOW_QWEN =
  TEST_STARVE_QWEN || TEST_DELAY_RECORDS
    ? { TEST_STARVE_QWEN, TEST_DELAY_RECORDS, NODE_OPTIONS: `--require "${join(ROOT, 'test/support/slow-qwen.cjs')}"` }
    : {};

/**
 * A user's machine: its own HOME, a workspace, the scripted model and a server. `close` leaves no process.
 * With `stockQwen`, qwen starts exactly as it does for users. Ask for it where its start, restart or end is tested.
 */
export async function createWorld(options = {}) {
  const { server: given, settings = {}, env: extraEnv = {}, fallback, stockQwen = IS_RELEASE } = options;
  const root = scratchFolder();
  const [home, workspace, tmp] = ['home', 'work', 'tmp'].map((name) => join(root, name));
  for (const folder of [workspace, tmp]) mkdirSync(folder);
  writeFile(join(home, '.qwen/settings.json'), { ...QWEN_SETTINGS, ...settings });
  const server = given ?? (await sharedServer());
  const model = await startModel({ fallback });
  const terminals = [];
  const createdAt = new Date().toISOString();
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    HOME: home,
    TMPDIR: tmp,
    OMNI_QWEN_SERVER: server.url,
    OMNIGENT_QWEN_PATH: QWEN,
    OPENAI_API_KEY: 'scripted-key',
    OPENAI_BASE_URL: model.url,
    OPENAI_MODEL: MODEL,
    QWEN_CODE_DISABLE_PRECONNECT: '1',
    ...(stockQwen ? {} : QUICK_QWEN),
    ...SLOW_QWEN,
    ...OMNIGENT_QUIET,
    ...server.env,
    ...extraEnv,
  };
  const optionsFor = (options) => ({ cwd: workspace, extendEnv: false, ...options, env: { ...env, ...options.env } });

  const world = {
    root,
    home,
    workspace,
    env,
    model,
    server,
    command: OMNI_QWEN,
    /** Runs the built command. It never rejects: look at `exitCode`. */
    cli(args, options = {}) {
      const stdin = 'input' in options ? {} : { stdin: 'ignore' };
      return execa(process.execPath, [world.command, ...args], { reject: false, ...stdin, ...optionsFor(options) });
    },
    /** Runs a command that must succeed, with --json. */
    async json(args, options) {
      const { exitCode, stdout, stderr } = await world.cli(['--json', ...args], options);
      if (exitCode !== 0) throw new Error(`omni-qwen ${args.join(' ')} exited with ${exitCode}: ${stderr}`);
      return JSON.parse(stdout);
    },
    /** Starts or resumes a session without a terminal. */
    start: async (args = [], options) => world.session(await world.json(['--detach', ...args], options)),
    session: (view) => sessionOf(world, view),
    /** Runs the command in a terminal, which is a pane of the user's own tmux. `exitCode()` waits for it. */
    async terminal(args, { columns = 120, rows = 40, command = [process.execPath, OMNI_QWEN], ...options } = {}) {
      const socket = join(root, `terminal-${terminals.length}`);
      const script = '"$@"; echo "exit code $?."; exec cat';
      const start = ['bash', '-c', `trap : INT; ${script}`, 'terminal', ...command, ...args];
      const config = writeFile(
        join(root, 'tmux.conf'),
        'set -g status off\nset -s extended-keys on\nset -s escape-time 10\n',
      );
      await execa(
        'tmux',
        ['-u', '-f', config, '-S', socket, ...sessionArgs('0', { columns, rows }, start)],
        optionsFor(options),
      );
      const terminal = pane(socket);
      terminals.push(terminal);
      return {
        ...terminal,
        exitCode: async () => Number(/exit code (\d+)\./.exec(await terminal.sees(/exit code \d+\./))[1]),
      };
    },
    /**
     * The `input`, `cached` or `output` tokens of the side calls that a session has counted in this world. They must be
     * at least those that qwen has recorded, and can be fewer than the model got, as qwen cuts a suggestion off.
     */
    sideTokens(field, session, runtime = join(home, '.qwen')) {
      const isSideCall = ({ input_tokens, at }) => input_tokens === SIDE_USAGE.input && at >= createdAt;
      const { length } = session.journal('usage').filter(isSideCall);
      assert.ok(length >= recordedSideCalls(runtime) && length <= model.sideRequests.length, `${length} side calls`);
      return SIDE_USAGE[field] * length;
    },
    runsOf: (name) => lineCount(join(workspace, name)),
    /** The ids of the processes that were started with this world's HOME. */
    processes: () => processesWithHome(home),
    /** Those processes, each as its id and its command line. */
    commandLines: async () =>
      Promise.all((await world.processes()).map(async (pid) => ({ pid, line: await commandLineOf(pid) }))),
    async endProcesses() {
      for (const terminal of terminals) await terminal.tmux('kill-server').catch(() => {});
      // A supervisor may restart its daemon between two kills, so this goes on until none is left.
      await until(async () => {
        const left = await world.processes();
        for (const pid of left) process.kill(pid, 'SIGKILL');
        return left.length === 0;
      });
    },
    async close() {
      await world.endProcesses();
      model.close();
      if (!given) await server.close();
      if (!process.env.TEST_KEEP) rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  return world;
}

/** The host that `omnigent qwen` starts does not pass the model's variables on to qwen. */
export function shareModelWithHost({ env, home }) {
  const forQwen = Object.entries(env).filter(([name]) => /^(OPENAI|QWEN)_/.test(name));
  writeFile(join(home, '.qwen/.env'), forQwen.map((entry) => entry.join('=')).join('\n'));
}

function recordedSideCalls(runtime) {
  const projects = join(runtime, 'projects');
  return readdirSync(projects, { recursive: true })
    .filter((name) => /chats\/[^/]*\.jsonl$/.test(name))
    .flatMap((name) => readFile(join(projects, name)).split('\n'))
    .filter((line) => line.includes(`"input_token_count":${SIDE_USAGE.input},`)).length;
}

async function commandLineOf(pid) {
  if (!existsSync('/proc/self/cmdline'))
    return (await execa('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { reject: false })).stdout;
  return (await readFileLater(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')).replaceAll(/[\0\n]/g, ' ').trim();
}

async function processesWithHome(home) {
  if (!existsSync('/proc/self/environ')) {
    const lines = (await execa('ps', ['axeww', '-o', 'pid=,command='])).stdout.split('\n');
    return lines.filter((line) => `${line} `.includes(` HOME=${home} `)).map((line) => parseInt(line));
  }
  const hasHome = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home}`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').map(Number).filter(Boolean).filter(hasHome);
}

function sessionOf(world, view) {
  const { id, bridge_dir } = view;
  const session = {
    ...view,
    web: webSession(world.server.direct ?? world.server, id),
    tui: pane(view.tmux.socket_path),
    status: () => world.json(['status', id]),
    /** What `status` would print, read without starting a process, for waits that poll. */
    peek: () => JSON.parse(readFile(join(bridge_dir, 'status.json'))),
    journal(type) {
      const events = readFile(join(bridge_dir, 'journal.ndjson')).split('\n').slice(1, -1).map(JSON.parse);
      return type ? events.filter((event) => event.type === type) : events;
    },
    /** Waits until the turn whose prompt holds `word` is over and the server has all of it. Returns its events. */
    async turnOver(word) {
      const events = await until(() => {
        const all = session.journal();
        const { turn } =
          all.findLast(
            ({ type, text, turn }) => /^(user_message|command)$/.test(type) && turn && text.includes(word),
          ) ?? assert.fail(`No turn has the prompt ${word}.`);
        return (
          all.some((event) => event.turn === turn && event.type === 'turn_end') &&
          all.filter((event) => event.turn === turn)
        );
      });
      await until(() => JSON.parse(readFile(join(bridge_dir, 'cursor.json'))).seq >= events.at(-1).seq);
      return events;
    },
    /** Sends a message from the web and waits for the end of its turn. */
    async ask(text) {
      const asked = () => session.journal('user_message').length + session.journal('command').length;
      const before = asked();
      await session.web.send(text);
      await until(() => asked() > before);
      return session.turnOver(text);
    },
    stop: () => world.json(['stop', id]),
  };
  return session;
}

/** A world that is closed when the test ends. */
export async function worldFor(context, options) {
  const world = await createWorld(options);
  context.after(() => world.close());
  return world;
}
