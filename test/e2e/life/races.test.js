// Commands that meet a session as it starts, wakes or ends.
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { withLock } from '../../../src/base/lock.ts';
import { Bridge } from '../../../src/bridge/bridge.ts';
import '../../support/text-imports.js';
import { hostedWorld } from '../../support/host.js';
import { gate, until } from '../../support/wait.js';
import { readFile } from '../../support/world.js';
import { tracesOf, wakeAndAsk } from './support.js';

let world, session;
before(async () => {
  world = await hostedWorld();
  session = await world.start();
  await session.stop();
});
after(() => world.close());

const hasEnded = ({ id }) => until(async () => (await world.json(['status', id])).status === 'ended');
const isWaking = () => until(async () => (await session.web.snapshot()).is_waking, { everyMs: 1 });
const heldScript = () => {
  const held = gate();
  return { word: world.model.script({ say: ['Wait. ', held, 'Here.'] }), go: held.open };
};
const asked = (word) => until(() => world.model.asked(word).length > 0);

test('two runs of one turn and a message from the web are all answered, and then the session ends', async () => {
  const [first, second, fromWeb] = [heldScript(), heldScript(), heldScript()];
  const runs = [first, second].map(({ word }) => world.json(['--resume', session.id, '-p', word]));
  await until(() => session.journal('input_queued').length === 2);
  await session.web.send(fromWeb.word);
  first.go();
  second.go();
  assert.deepEqual(
    (await Promise.all(runs)).map(({ text }) => text),
    ['Wait. Here.', 'Wait. Here.'],
  );
  await asked(fromWeb.word);
  fromWeb.go();
  assert.equal((await session.turnOver(fromWeb.word)).at(-1).outcome, 'completed');
  await hasEnded(session);
});

test('a run that is interrupted stops its own turn, and leaves a message from the web to run', async () => {
  const own = heldScript();
  const run = world.cli(['--resume', session.id, '-p', own.word]);
  await asked(own.word);
  await session.web.send('behind the run');
  run.kill('SIGINT');
  assert.equal((await run).exitCode, 130);
  assert.equal((await session.turnOver('behind the run')).at(-1).outcome, 'completed');
  await hasEnded(session);
});

test('a message that comes as the session falls asleep, or is stopped, wakes it again', async () => {
  const isEnding = () => until(() => existsSync(join(session.bridge_dir, 'qwen/stop')), { everyMs: 1 });
  world.configure({ sleep_after: '2s' });
  await wakeAndAsk(world, session.id, 'before the sleep');
  world.configure();
  await isEnding();
  assert.match(readFile(join(session.bridge_dir, 'qwen/stop')), /fell asleep/);
  await wakeAndAsk(world, session.id, 'during the sleep');

  await session.web.post('stop_session');
  await isEnding();
  await wakeAndAsk(world, session.id, 'during the stop');
  assert.deepEqual(session.journal('input_withdrawn'), []);
  await session.stop();
});

for (const type of ['interrupt', 'stop_session'])
  test(`${type} during a wake succeeds, and the message does not run`, async () => {
    const sending = session.web.send(`ahead of ${type}`);
    await isWaking();
    await session.web.post(type);
    assert.equal((await sending).cancelled, true);
    if (type === 'interrupt') await wakeAndAsk(world, session.id, 'the next one');
    else await hasEnded(session);
    await session.stop();
    assert.deepEqual(world.model.asked(`ahead of ${type}`), []);
    assert.ok(!(await session.web.lines()).includes('error: start_failed'));
  });

test('a rename reaches a session that has ended', async () => {
  await session.web.call('PATCH', '', { title: 'Asleep' });
  assert.equal((await session.status()).title, 'Asleep');
});

test('a deletion during a wake leaves nothing, and nothing runs', async () => {
  const sending = session.web.send('ahead of the deletion');
  await isWaking();
  await session.web.call('DELETE', '');
  assert.equal((await sending).cancelled, true);
  assert.deepEqual([tracesOf(world, session.id), await world.panesOf(session.id)], [[], []]);
  await assert.rejects(session.web.snapshot(), /404/);
  assert.deepEqual(world.model.asked('ahead of the deletion'), []);
});

for (const [command, words] of [
  [['stop'], /The session was stopped/],
  [['rm', '--force'], /The session was (stopped|deleted)/],
])
  test(`${command.join(' ')} during a start succeeds, and the start says what became of it`, async () => {
    const start = world.cli(['--detach', '--title', command[0]]);
    await until(async () => (await world.cli([...command, command[0]])).exitCode === 0, { everyMs: 1 });
    const { exitCode, stderr } = await start;
    // On a fast machine, the start is over first.
    if (exitCode !== 0) assert.match(stderr, words);
    const left = (await world.json(['ls'])).filter(({ title }) => title === command[0]);
    assert.deepEqual(
      left.map(({ status }) => status),
      command[0] === 'stop' ? ['ended'] : [],
    );
  });

test('a resume that finds the session deleted once it has the lock leaves no folder', async () => {
  const session = await world.start();
  await session.stop();
  await until(() => !new Bridge(session.bridge_dir).daemon.isAlive());
  const { resumeSession } = await import('../../../src/lifecycle/resume/resume.ts');
  let resumed, deleted;
  await withLock(session.bridge_dir, async () => {
    resumed = resumeSession({ id: session.id }, { args: [] }, { workspace: world.workspace, env: world.env });
    resumed.catch(() => {});
    deleted = session.web.call('DELETE', '');
    await until(() =>
      session.web.snapshot().then(
        () => false,
        () => true,
      ),
    );
    rmSync(session.bridge_dir, { recursive: true });
  });
  await assert.rejects(resumed, { code: 'no_session' });
  await deleted;
  assert.deepEqual(tracesOf(world, session.id), []);
});
