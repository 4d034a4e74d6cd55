// What stands between omni-qwen and qwen: wrapper scripts, and settings with which no hook would run.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { qwenCommand } from '../../support/install.js';
import { OMNI_QWEN, QWEN } from '../../support/paths.js';
import { MAIN_VERSION } from '../../support/qwens.js';
import { worldFor, writeFile } from '../../support/world.js';

const script = (world, name, body) => writeFile(join(world.root, name), `#!/bin/bash\n${body}\n`, { mode: 0o755 });

test('a wrapper that replaces NODE_OPTIONS is refused before the start, and runs with no policy', async (t) => {
  const world = await worldFor(t);
  world.env.OMNIGENT_QWEN_PATH = script(world, 'wrapper', `NODE_OPTIONS=--no-deprecation exec '${QWEN}' "$@"`);
  const { exitCode, stderr } = await world.cli(['--detach', '-i', 'hello']);
  assert.equal(exitCode, 2);
  assert.match(stderr, /guard: \S+wrapper does not load it, as when a wrapper replaces NODE_OPTIONS/);
  assert.deepEqual(world.model.requests, []);
  assert.equal((await world.cli(['--policy', 'off', '-p', 'hello'])).stdout, 'You said: hello');
});

test('one that does so only for a session is ended before it gets a message', async (t) => {
  const world = await worldFor(t);
  const body = `[[ $1 == --version ]] || unset NODE_OPTIONS\nexec '${QWEN}' "$@"`;
  const env = { OMNIGENT_QWEN_PATH: script(world, 'wrapper', body) };
  const { exitCode, stderr } = await world.cli(['-p', 'hello'], { env });
  assert.equal(exitCode, 1);
  assert.match(stderr, /did not load omni-qwen's guard/);
  assert.deepEqual(world.model.requests, []);
});

test('a wrapper that calls the next qwen on the PATH, which is our link, is passed over', async (t) => {
  const world = await worldFor(t);
  const link = join(dirname(script(world, 'link/other', '')), 'qwen');
  symlinkSync(OMNI_QWEN, link);
  const wrapper = script(world, 'wrapper/qwen', 'exec "$(type -ap qwen | grep -vFx "$0" | head -1)" "$@"');
  const pathOf = (...programs) =>
    [...programs.map(dirname), world.env.PATH.replaceAll(/[^:]*node_modules[^:]*:/g, '')].join(':');
  const env = { OMNIGENT_QWEN_PATH: undefined, PATH: pathOf(link, wrapper, QWEN) };
  assert.equal((await world.cli(['plain', '--version'], { env })).stdout, '0.24.4');
  assert.equal((await world.cli(['-p', 'hello'], { env })).stdout, 'You said: hello');
  const named = await world.cli(['--detach'], { env: { ...env, OMNIGENT_QWEN_PATH: wrapper } });
  assert.match(named.stderr, /is omni-qwen itself/);
});

test("qwen's own sandbox is named before the start, and by the doctor", async (t) => {
  const executionSandbox = { filesystem: 'workspace-write', network: 'closed' };
  const world = await worldFor(t, { settings: { tools: { executionSandbox } } });
  const why = /tools\.executionSandbox in \S+settings\.json turns off the hooks/;
  const { exitCode, stderr } = await world.cli(['--detach', '--policy', 'off']);
  assert.equal(exitCode, 2);
  assert.match(stderr, why);
  assert.match((await world.cli(['doctor'])).stdout, why);
});

test('a command that only a newer qwen has goes to that qwen, and is a mistake on another', async (t) => {
  const world = await worldFor(t);
  const env = { OMNIGENT_QWEN_PATH: await qwenCommand(MAIN_VERSION) };
  const [newer, current] = await Promise.all([world.cli(['batch'], { env }), world.cli(['batch'])]);
  assert.match(newer.stderr, /This is plain qwen[^]*qwen batch/);
  assert.match(current.stderr, /unknown command 'batch'/);
  assert.deepEqual(world.model.requests, []);
});
