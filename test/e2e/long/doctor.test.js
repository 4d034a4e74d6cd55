// Runs: more on built-in.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { freePort, until } from '../../support/wait.js';
import { qwenCommand } from '../../support/install.js';
import { NO_SERVER, worldFor, writeFile } from '../../support/world.js';

async function doctor(world, env = {}) {
  const { exitCode, stdout } = await world.cli(['doctor', '--json'], { env });
  const { ok, checks } = JSON.parse(stdout);
  assert.equal(exitCode, ok ? 0 : 1);
  const troubles = checks.filter(({ status }) => status === 'fail' || status === 'warn');
  for (const { name, fix } of troubles) assert.ok(fix, `${name} has a fix`);
  return {
    ok,
    troubles: troubles.map(({ name }) => name),
    ...Object.fromEntries(checks.map((one) => [one.name, one])),
  };
}

test('a good set-up passes, and no server is started', async (context) => {
  const world = await worldFor(context, { server: NO_SERVER });
  assert.equal((await doctor(world)).ok, true);
  assert.match((await world.cli(['doctor'])).stdout, /^ok +server +built-in/m);
  assert.deepEqual(await world.processes(), []);
  assert.equal(existsSync(join(world.home, '.local/state/omni-qwen')), false);
});

test('every fault is reported at once, each with its fix', async (context) => {
  const world = await worldFor(context, { server: { url: `http://127.0.0.1:${await freePort()}` } });
  writeFile(join(world.home, '.config/omni-qwen/policies.yaml'), '- action: maybe\n');
  writeFile(join(world.home, '.qwen/settings.json'), '{');
  const PATH = join(world.root, 'empty');
  mkdirSync(PATH);
  const report = await doctor(world, { PATH, OMNIGENT_QWEN_PATH: '' });
  assert.deepEqual(report.troubles, ['tmux', 'curl', 'bash', 'mkfifo', 'qwen', 'qwen sign-in', 'rules', 'server']);
  assert.equal(report.login.status, 'skip');
});

test('a qwen that lacks a convenience and a missing provider only warn', async (context) => {
  const world = await worldFor(context, { server: NO_SERVER, settings: { security: {} } });
  const OMNIGENT_QWEN_PATH = await qwenCommand('0.15.10');
  const report = await doctor(world, { OMNIGENT_QWEN_PATH, OPENAI_API_KEY: undefined });
  assert.deepEqual([report.ok, report.troubles], [true, ['qwen', 'qwen sign-in']]);
  writeFile(join(world.home, '.qwen/.env'), 'OPENAI_API_KEY=key\n');
  assert.deepEqual((await doctor(world, { OMNIGENT_QWEN_PATH, OPENAI_API_KEY: undefined })).troubles, ['qwen']);
});

test("config.yaml's arguments are checked, and its command yields to the environment's", async (context) => {
  const world = await worldFor(context, { server: NO_SERVER });
  const configure = (yaml) => writeFile(join(world.home, '.omnigent/config.yaml'), `harness: {qwen-native: ${yaml}}`);
  configure('{command: no-such-qwen}');
  assert.equal((await doctor(world)).ok, true);
  assert.match((await doctor(world, { OMNIGENT_QWEN_PATH: '' })).qwen.message, /command in .* names no-such-qwen/);
  for (const args of ['[--bare]', '[hello]', '[--yolo, --]', '--yolo']) {
    configure(`{args: ${args}}`);
    const { exitCode, stderr } = await world.cli(['--detach']);
    assert.deepEqual([exitCode, stderr.includes('harness.qwen-native.args')], [1, true], stderr);
  }
});

test('a session that lost its daemon is stale', async (context) => {
  const world = await worldFor(context);
  const session = await world.start();
  assert.equal((await doctor(world)).ok, true);
  await until(async () => {
    const left = await world.processes();
    for (const pid of left) process.kill(pid, 'SIGKILL');
    return left.length === 0;
  });
  const { sessions } = await doctor(world);
  assert.deepEqual([sessions.message.includes(session.id.slice(0, 8)), sessions.fix], [true, 'Run: omni-qwen sync']);
});
