// qwen fetches its own updates, and can restart as one in the middle of a session.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { after, before, test } from 'node:test';
import { fetchUpdate } from '../../support/altered-qwen.js';
import { append, calls, tool } from '../../support/model.js';
import { QWEN } from '../../support/paths.js';
import { MARKS } from '../../support/policies.js';
import { until } from '../../support/wait.js';
import { createWorld, writeFile } from '../../support/world.js';

/** On a signal, qwen exits as it does when `/update` has finished. */
const REMOTE_CONTROL = `process.on('SIGUSR2', () => process.exit(44));`;
const IGNORED_HOOK = [['if (postToolOutput.shouldStopExecution())', 'if (false)']];

let world, session;
before(async () => {
  // After an update, qwen looks for itself on the PATH.
  world = await createWorld({ stockQwen: true, env: { PATH: `${dirname(QWEN)}${delimiter}${process.env.PATH}` } });
  world.env.NODE_OPTIONS = `--require ${writeFile(join(world.root, 'remote.cjs'), REMOTE_CONTROL)}`;
  session = await world.start(['--yolo']);
});
after(() => world.close());

const restartAsUpdate = () => process.kill(session.journal('chat').at(-1).qwen_pid, 'SIGUSR2');

function keptProofs() {
  const folder = join(world.home, '.local/state/omni-qwen/qwens');
  return existsSync(folder) ? readdirSync(folder).filter((name) => /^[0-9a-f]{32}\.json$/.test(name)) : [];
}

test('a qwen that restarts as its update gets no message until that is proved, and is then governed', async () => {
  fetchUpdate(world.home, '0.98.0', [[/Type your message/g, 'Type to 0.98']]);
  restartAsUpdate();
  await session.tui.sees('Type to 0.98');
  const word = world.model.script(calls(append('allowed'), append(MARKS.deny)));
  await session.web.send(word);
  await until(() => session.journal('input_submitted').length);
  assert.equal(keptProofs().length, 1);
  await session.turnOver(word);
  assert.deepEqual([world.runsOf('allowed'), world.runsOf(MARKS.deny)], [1, 0]);
  assert.equal((await session.status()).qwen_version, '0.98.0');
});

test('a fetched update is proved in the background, and one on which no policy holds is ended', async () => {
  fetchUpdate(world.home, '0.99.0', IGNORED_HOOK);
  await until(() => keptProofs().length === 2);
  assert.equal((await session.status()).status, 'idle');
  restartAsUpdate();
  await until(() => session.peek().status === 'crashed');
  assert.match(session.peek().message, /qwen 0\.99\.0 cannot be governed.*a withheld result: It reached the model/);
});

test('the session then goes on with the last qwen that passed, and says so', async () => {
  const { stdout, stderr } = await world.cli(['--detach', '--json', '--resume', session.id]);
  assert.match(stderr, /0\.99\.0 cannot be governed.*This session runs qwen 0\.98\.0 /);
  assert.doesNotMatch(stderr, /Testing/);
  session = world.session(JSON.parse(stdout));
  await session.tui.sees('Type to 0.98');
  const file_path = writeFile(join(world.workspace, 'leaky.txt'), `barred ${MARKS.denyResult}`);
  await session.ask(world.model.script(calls(tool('read_file', { file_path }))));
  assert.doesNotMatch(JSON.stringify(world.model.requests), /barred/);

  const { checks } = JSON.parse((await world.cli(['doctor', '--json'])).stdout);
  assert.match(checks.find(({ name }) => name === 'qwen').message, /Sessions run the qwen in .*0\.98\.0/);
});
