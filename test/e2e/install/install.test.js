import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { execa } from 'execa';
import { ROOT, scratchFolder } from '../../support/paths.js';
import { RELEASE_ONLY } from '../../support/suite.js';
import { until } from '../../support/wait.js';
import { NO_SERVER, worldFor, writeFile } from '../../support/world.js';

const scratch = scratchFolder();
const clone = join(scratch, 'clone');
after(() => rmSync(scratch, { recursive: true, force: true }));

/** npm with the user's own cache and registry, and with compilers that only fail. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_|^INIT_CWD$|^NODE_TEST/.test(name)),
);
npmEnv.PATH = `${join(scratch, 'no-compiler')}:${process.env.PATH.replaceAll(/[^:]*node_modules\/\.bin:/g, '')}`;
const npm = (cwd, ...args) => execa('npm', args, { cwd, env: npmEnv, extendEnv: false });

before(async () => {
  for (const name of ['cc', 'gcc', 'g++', 'c++', 'make'])
    writeFile(join(scratch, 'no-compiler', name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
  });
  for (const name of stdout.split('\0').filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, name), join(clone, name));
  const git = (...args) =>
    execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: clone });
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'The working tree');
});

async function assertMainJob(t, command) {
  const world = await worldFor(t, { server: NO_SERVER });
  const terminal = await world.terminal([], { command: [command] });
  const [link] = /http:\S+/.exec(await terminal.sees(/Type your message[^]*connected/));
  await terminal.submit('hello');
  const page = await fetch(link, { method: 'POST' });
  const [, token, id] = /omni-qwen-token" content="([^"]+)"[^]*content="\/c\/(\w+)"/.exec(await page.text());
  const headers = { authorization: `Bearer ${token}` };
  const items = () => fetch(new URL(`/v1/sessions/${id}/items`, link), { headers }).then((reply) => reply.text());
  await until(async () => (await items()).includes('You said: hello'));
}

test('in a fresh clone, npm start sets itself up', async () => {
  const { stdout } = await npm(clone, 'start', '--silent', '--', '--version');
  assert.match(stdout, /^\d+\.\d+\.\d+$/);
});

test("npm start falls back on the dev dependency's qwen, and runs in the caller's folder", async (t) => {
  const world = await worldFor(t, { server: NO_SERVER, env: { OMNIGENT_QWEN_PATH: undefined, PATH: npmEnv.PATH } });
  const args = ['--prefix', clone, 'start', '--silent', '--', '--detach', '--json'];
  const { status, workspace } = JSON.parse(
    (await execa('npm', args, { cwd: world.workspace, env: world.env, extendEnv: false })).stdout,
  );
  assert.deepEqual([status, workspace], ['idle', world.workspace]);
});

test('npm run demo shows the whole loop and says that the model is scripted', async (t) => {
  const world = await worldFor(t, { server: NO_SERVER, env: { OPENAI_API_KEY: undefined } });
  const terminal = await world.terminal([], { command: ['npm', '--prefix', clone, 'run', 'demo'], rows: 60 });
  await terminal.sees(/model is scripted[^]*Apply this change/);
  await terminal.press('1');
  await terminal.sees(/node greet\.js[^]*1\. Yes/);
  await terminal.press('1');
  await terminal.sees(/Hello, world![^]*end the demo[^]*(Type your message|run the tests)/);
  await terminal.submit('/quit');
  assert.equal(await terminal.exitCode(), 0);
});

test('the packed tarball installs with no compiler and runs', async (t) => {
  const [{ filename }] = JSON.parse((await npm(clone, 'pack', '--json', '--pack-destination', scratch)).stdout);
  await npm(scratch, 'install', '--global', '--prefix', join(scratch, 'packed'), join(scratch, filename));
  await assertMainJob(t, join(scratch, 'packed/bin/omni-qwen'));
});

test('a git URL installs with no compiler and runs', RELEASE_ONLY, async (t) => {
  mkdirSync(join(scratch, 'from-git'));
  await npm(
    scratch,
    'install',
    '--global',
    '--install-links',
    '--prefix',
    join(scratch, 'from-git'),
    `git+file://${clone}`,
  );
  await assertMainJob(t, join(scratch, 'from-git/bin/omni-qwen'));
});
