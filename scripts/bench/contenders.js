import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { firstRelease } from '../../test/e2e/release/support/builds.js';
import { omnigentCommand } from '../../test/support/install.js';
import { OMNI_QWEN, QWEN } from '../../test/support/paths.js';
import { govern } from '../../test/support/policies.js';
import { until } from '../../test/support/wait.js';
import { webSession } from '../../test/support/web.js';
import { createWorld, shareModelWithHost } from '../../test/support/world.js';

export const PLAIN = 'plain qwen';
export const THEIRS = '`omnigent qwen`';
export const OURS = 'omni-qwen';
export const FIRST = 'omni-qwen 0.1.0';

const COMMANDS = {
  [PLAIN]: [QWEN],
  [THEIRS]: [await omnigentCommand(), 'qwen'],
  [OURS]: [OMNI_QWEN],
  [FIRST]: [join(await firstRelease(), 'bin/omni-qwen.cjs')],
};
const worlds = [];

/** A machine that lasts until `closeWorlds`. omni-qwen finds qwen on PATH there, as the others do. */
export async function newWorld(server, env, settings) {
  const PATH = `${dirname(QWEN)}${delimiter}${process.env.PATH}`;
  const world = await createWorld({
    server,
    settings,
    stockQwen: true,
    env: { PATH, OMNIGENT_QWEN_PATH: undefined, ...env },
  });
  shareModelWithHost(world);
  worlds.push(world);
  return world;
}

export async function closeWorlds() {
  for (const world of worlds.splice(0)) await world.close();
}

/** Starts a contender in a terminal. Resolves when qwen's prompt is drawn, with the time that took. */
export async function launch(world, name) {
  const args = name === PLAIN ? [] : ['--server', world.server.url];
  const startedAt = performance.now();
  const terminal = await world.terminal(args, { command: COMMANDS[name] });
  // A client in control mode is told of all output. Polling the screen would take a core from the start.
  const watcher = execa('tmux', ['-C', '-S', terminal.socket, 'attach'], { reject: false, timeout: 120_000 });
  let startMs;
  for await (const line of watcher) {
    if (!line.includes('your message')) continue;
    startMs = performance.now() - startedAt;
    watcher.kill('SIGKILL');
    break;
  }
  if (!startMs) throw new Error(`${name} showed no prompt:\n${await terminal.screen()}`);
  return { terminal, startMs };
}

async function sessionIdOf(name, world, terminal) {
  const link = /\/c\/([0-9a-f]{32})/;
  return name === THEIRS ? link.exec(await terminal.sees(link))[1] : (await world.json(['ls']))[0].id;
}

/** A contender on a machine of its own, under the tests' policy, after one turn. */
export async function warmSession(server, name) {
  const world = await newWorld(server);
  const { terminal } = await launch(world, name);
  const id = name === PLAIN ? undefined : await sessionIdOf(name, world, terminal);
  const web = id && webSession(server, id);
  if (id) await govern(server, id);
  await terminal.submit('hello');
  await terminal.sees('You said: hello');
  if (web) await until(async () => (await web.lines()).includes('assistant: You said: hello'));
  return { world, terminal, id, web };
}
