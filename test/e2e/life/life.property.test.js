// Commands in any order and at any moment, from the web and the command line, against a real qwen.
// CHAOS_SEED gives other orders and moments, and CHAOS_TURNS more commands.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pick, roll, SEED, TURNS } from '../../support/dice.js';
import { hostedWorld } from '../../support/host.js';
import { eventually, until } from '../../support/wait.js';
import { tracesOf } from './support.js';

/** What a command may answer when another has ended the session under it. */
const OVERTAKEN = /session_ended|no_session|not_queued|"outcome":"(failed|interrupted)"/;
let world;
before(async () => {
  world = await hostedWorld();
  world.configure({ sleep_after: '1s' });
});
after(() => world.close());

/** Issues the commands without waiting for each other, and resolves to what each was told. */
function issueAll(session, name, kinds) {
  const cli = async (...args) => {
    const { exitCode, stdout } = await world.cli(['--json', ...args]);
    return { isAccepted: exitCode === 0, refusal: exitCode === 0 ? undefined : stdout };
  };
  const web = (request) =>
    request.then(
      (reply) => ({ isAccepted: !reply.cancelled }),
      (error) => ({ isAccepted: false, webRefusal: error }),
    );
  const COMMANDS = {
    message: (word) => web(session.web.send(word)),
    run: (word) => cli('--resume', session.id, '-p', word),
    resume: () => cli('--resume', session.id, '--detach'),
    stop: () => cli('stop', session.id),
    'web stop': () => web(session.web.post('stop_session')),
    rm: () => cli('rm', session.id, '--force'),
    delete: () => web(session.web.call('DELETE', '')),
  };
  let at = 0;
  return Promise.all(
    kinds.map(async (kind, index) => {
      const word = `${name}-${index}.`;
      // The moment is a part of the input.
      await sleep((at += pick(`${word} pause`, [0, 30, 300, 1500, 4000]) * (roll(`${word} part`, 100) / 100)));
      const issuedAt = performance.now();
      return { kind, word, issuedAt, ...(await COMMANDS[kind](word)), answeredAt: performance.now() };
    }),
  );
}

const kindsOf = (name, count, choices) => Array.from({ length: count }, (_, at) => pick(`${name} ${at}`, choices));
const isMessage = ({ kind }) => kind === 'message' || kind === 'run';
const runsOf = ({ word }) => world.model.asked(word).length;

async function stoppedSession() {
  const session = await world.start();
  await session.stop();
  return session;
}

test(`with wakes, sleeps and runs alone, every message is accepted and runs once (seed ${SEED})`, async () => {
  const session = await stoppedSession();
  const told = await issueAll(session, 'calm', kindsOf('calm', Math.ceil(TURNS / 2), ['message', 'message', 'run']));
  assert.deepEqual(
    told.filter(({ isAccepted }) => !isAccepted),
    [],
  );
  await eventually(() =>
    assert.deepEqual(
      told.map(runsOf),
      told.map(() => 1),
    ),
  );
  await until(async () => (await session.status()).status === 'ended');
  assert.deepEqual(session.journal('input_withdrawn'), []);
});

test(`with stops, a message that was accepted runs once or is shown as withdrawn (seed ${SEED})`, async () => {
  const session = await stoppedSession();
  const kinds = kindsOf('stops', Math.ceil(TURNS / 2), ['message', 'message', 'run', 'resume', 'stop', 'web stop']);
  const told = await issueAll(session, 'stops', [...kinds, 'message']);
  await until(async () => ['idle', 'ended'].includes((await session.status()).status));
  assert.ok((await world.panesOf(session.id)).length <= 1);
  await session.stop();
  const settled = [...session.journal('user_message'), ...session.journal('input_withdrawn')];
  const lastStop = Math.max(...told.filter(({ kind }) => kind.endsWith('stop')).map(({ answeredAt }) => answeredAt));
  for (const one of told) {
    const context = JSON.stringify({ one, told });
    if (one.refusal) assert.match(one.refusal, OVERTAKEN, context);
    if (one.kind.endsWith('stop') || one.issuedAt > lastStop) assert.ok(one.isAccepted, context);
    if (!isMessage(one)) continue;
    assert.ok(runsOf(one) <= 1, context);
    if (one.isAccepted) assert.equal(settled.filter(({ text }) => text === one.word).length, 1, context);
    if (one.issuedAt > lastStop) assert.equal(runsOf(one), 1, context);
    if (one.kind === 'message' && !one.isAccepted) assert.equal(runsOf(one), 0, context);
  }
});

for (const deletion of ['delete', 'rm'])
  test(`after ${deletion}, nothing runs and nothing is left (seed ${SEED})`, async () => {
    const session = await stoppedSession();
    const others = (part) => kindsOf(`${deletion} ${part}`, 2, ['message', 'message', 'run', 'resume']);
    const told = await issueAll(session, deletion, [...others('before'), deletion, ...others('after')]);
    const deleted = told.find(({ kind }) => kind === deletion);
    const context = JSON.stringify(told);
    assert.ok(deleted.isAccepted, context);
    for (const { refusal } of told) if (refusal) assert.match(refusal, OVERTAKEN, context);
    assert.deepEqual(
      world.model.asked(`${deletion}-`).filter(({ at }) => at > deleted.answeredAt),
      [],
      context,
    );
    await eventually(async () => {
      assert.deepEqual(tracesOf(world, session.id), []);
      assert.deepEqual(
        (await world.commandLines()).filter(({ line }) => line.includes(session.id)),
        [],
      );
    });
    await assert.rejects(session.web.snapshot(), /404/);
  });
