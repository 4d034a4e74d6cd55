// Two projects, each with its own provider in its own shell, share the built-in server that the first one started.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, test } from 'node:test';
import { execa } from 'execa';
import { ownServer, serverPids } from '../../support/built-in.js';
import { calls, shell, startModel } from '../../support/model.js';
import { OMNI_QWEN } from '../../support/paths.js';
import { gate, until } from '../../support/wait.js';
import { api, webSession } from '../../support/web.js';
import { createWorld, NO_SERVER, readFile, writeFile } from '../../support/world.js';
import { historyAt, wakeAndAsk } from './support.js';

let world, second, secondModel, secondShell;

before(async () => {
  [world, secondModel] = await Promise.all([createWorld({ server: NO_SERVER }), startModel()]);
  // The first project has a Node of its own, a file that it preloads, and a secret.
  const bin = join(world.root, 'versions/bin');
  mkdirSync(bin, { recursive: true });
  copyFileSync(process.execPath, join(bin, 'node'));
  writeFile(join(world.workspace, 'x.js'), '');
  const own = { PATH: `${bin}${delimiter}${world.env.PATH}`, NODE_OPTIONS: '--require ./x.js', PROJECT: 'first' };
  const options = { cwd: world.workspace, env: { ...world.env, ...own }, extendEnv: false, stdin: 'ignore' };
  const first = JSON.parse((await execa(join(bin, 'node'), [OMNI_QWEN, '--detach', '--json'], options)).stdout);
  world.server = ownServer(world, first);
  world.web = (id) => webSession(world.server, id);
  await world.json(['stop', first.id]);
  rmSync(bin, { recursive: true });

  // It is outside the home folder, which is the host's root.
  const cwd = join(world.root, 'second');
  mkdirSync(cwd);
  secondShell = { cwd, env: { OPENAI_BASE_URL: secondModel.url, OPENAI_API_KEY: 'second-key', PROJECT: 'second' } };
  second = await world.start(['--yolo'], secondShell);
  await second.ask('the second project');
  await second.stop();
});
after(() => Promise.all([world.close(), secondModel.close()]));

/** Wakes the second session, and resolves to what its commands see. */
async function variablesOnWake() {
  const word = secondModel.script(calls(shell('echo "$PROJECT,$FROM_LOGIN" > seen')));
  await (await wakeAndAsk(world, second.id, word)).stop();
  return readFile(join(secondShell.cwd, 'seen')).trim();
}

test('the server holds nothing of the project that started it', async () => {
  const [pid] = (await serverPids(world)).server;
  assert.doesNotMatch(readFileSync(`/proc/${pid}/environ`, 'utf8'), /OPENAI|PROJECT|NODE_OPTIONS/);
});

test('a session wakes where it was, with its own variables, though the Node of the server is gone', async () => {
  assert.equal(await variablesOnWake(), 'second,');
  assert.deepEqual(world.model.bodies, []);
  const stored = await execa('grep', ['-rl', 'second-key', join(world.home, '.local')], { reject: false });
  assert.equal(stored.stdout, '');
});

test('a fork that is made during a turn starts beside its source, with its variables and that prompt', async () => {
  const held = gate();
  const word = secondModel.script({ say: [held, 'Late.'] });
  await second.web.send(word);
  await until(async () => secondModel.asked(word).length > 0 && (await second.web.lines(word)).length > 0);
  const { id } = await second.web.call('POST', '/fork', {});
  const fork = await wakeAndAsk(world, id, 'beside it');
  assert.equal(fork.workspace, secondShell.cwd);
  assert.ok(historyAt(secondModel, 'beside it').includes(word));
  held.open();
  await Promise.all([fork.web.call('DELETE', ''), second.stop()]);
});

test("a resume from another project's shell is refused, or asked about at a terminal", async () => {
  const { exitCode, stderr } = await world.cli(['--resume', second.id, '-p', 'from the wrong shell']);
  assert.equal(exitCode, 1);
  assert.match(stderr, /another OPENAI_BASE_URL.*--new-provider/);
  assert.equal((await world.cli(['--resume', second.id, '--fork-session', '-p', 'in a fork'])).exitCode, 1);
  assert.equal((await api(world.server, 'GET', '/v1/sessions')).data.length, 2);
  const terminal = await world.terminal(['--resume', second.id]);
  await terminal.sees('another provider');
  await terminal.press('Enter');
  assert.equal(await terminal.exitCode(), 1);
  assert.deepEqual(world.model.bodies, []);
});

test('once its variables are gone a wake says so, and borrows none; given the same values it goes on', async () => {
  const [pid] = (await serverPids(world)).server;
  process.kill(pid, 'SIGKILL');
  await until(async () => (await serverPids(world)).server.some((other) => other !== pid));
  const bystander = await world.start();
  await assert.rejects(
    second.web.send('too late'),
    /came from OPENAI_BASE_URL, OPENAI_API_KEY in a shell that is gone/,
  );
  await bystander.stop();

  writeFile(join(world.home, '.profile'), 'export FROM_LOGIN=yes\necho Welcome\n');
  writeFile(join(secondShell.cwd, '.qwen/.env'), `OPENAI_BASE_URL=${secondModel.url}\nOPENAI_API_KEY=second-key\n`);
  assert.equal(await variablesOnWake(), ',yes');
  assert.ok((await second.web.lines()).includes('notice: shell_gone'));
  assert.deepEqual(world.model.bodies, []);
});

test("a new session from the web has the user's login variables, and no project's", async () => {
  const login = await startModel();
  after(() => login.close());
  const exported = `export OPENAI_BASE_URL=${login.url} OPENAI_API_KEY=own OPENAI_MODEL=own-model\n`;
  writeFile(join(world.home, '.profile'), exported);
  const workspace = join(world.home, 'notes');
  mkdirSync(workspace);
  const [{ host_id }] = (await api(world.server, 'GET', '/v1/hosts')).hosts;
  const { id } = await api(world.server, 'POST', '/v1/sessions', { host_id, workspace });
  await (await wakeAndAsk(world, id, 'from the web')).stop();
  assert.deepEqual([login.asked('from the web').length, world.model.bodies], [1, []]);
});

test('--new-provider moves a history on purpose', async () => {
  await world.json(['--resume', second.id, '--new-provider', '-p', 'moved over']);
  assert.match(JSON.stringify(world.model.asked('moved over')[0].messages), /the second project/);
});

test("a session whose folder is gone does not bring its YOLO to the caller's", async () => {
  rmSync(secondShell.cwd, { recursive: true });
  const { workspace, approval_mode } = await world.start(['--resume', second.id]);
  assert.deepEqual([workspace, approval_mode], [world.workspace, 'default']);
});
