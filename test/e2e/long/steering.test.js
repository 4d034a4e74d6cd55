// Runs: more on built-in, release on built-in with main, release on omnigent, release on omnigent with main.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { append, calls, shell, textOf, tool } from '../../support/model.js';
import { DENY_REASON, govern, MARKS } from '../../support/policies.js';
import { EMPTY_COMPOSER } from '../../support/terminal.js';
import { gate, until } from '../../support/wait.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';

let world, model, session, web, tui, notes;
before(async () => {
  world = await createWorld();
  session = await world.start();
  ({ model } = world);
  ({ web, tui } = session);
  await govern(world.server, session.id);
  notes = writeFile(join(world.workspace, 'notes.txt'), 'notes');
});
after(() => world?.close());

const isBuiltIn = () => world.server.kind === 'built-in';
const cli = (command, ...args) => world.json([command, session.id, ...args]);
const write = (file_path) => tool('write_file', { file_path, content: 'new' });
const queued = (count) => until(() => session.peek().queue.length === count && session.peek().queue);
const asked = (count = 1) =>
  until(() => session.peek().pending_approvals.length === count && session.peek().pending_approvals);
const timesSeen = (text) =>
  model.requests
    .at(-1)
    .messages.slice(1)
    .filter((one) => textOf(one).includes(text)).length;

/** Starts a turn of three steps, and holds it in the first. */
async function heldTurn() {
  const release = gate();
  const read = calls(tool('read_file', { file_path: notes }));
  const word = model.script({ say: ['Step one.', release], ...read }, read, read, { say: 'All steps ran.' });
  await web.send(word);
  await until(() => model.asked(word).length === 1 && session.peek().status === 'running');
  return { word, release: release.open };
}

describe('send now', () => {
  test("a browser's message lands after the first step, while an API caller's waits", async () => {
    const { word, release } = await heldTurn();
    await web.send('for later');
    await web.sendNow('turn left here');
    await web.sendNow('and another');
    assert.deepEqual(
      (await queued(3)).map(({ text }) => text),
      ['turn left here', 'and another', 'for later'],
    );
    release();
    await session.turnOver('for later');
    assert.equal(model.asked(word).length, 1);
    assert.deepEqual([timesSeen('turn left here'), timesSeen('for later')], [1, 1]);
    assert.deepEqual((await web.lines(word)).slice(2), [
      ...['call: read_file', 'result', 'user: turn left here', 'user: and another', 'assistant: You said: and another'],
      ...['user: for later', 'assistant: You said: for later'],
    ]);
    assert.equal((await session.turnOver('turn left here'))[0].seq, (await session.turnOver(word))[0].seq);
  });

  test('--wait returns the answer that follows, and the policy judges the message once', async () => {
    const { word, release } = await heldTurn();
    const sent = cli('send', `steer ${MARKS.askPrompt}`, '--now', '--wait');
    await asked();
    await cli('approve');
    await until(() => session.journal('input_cleared').length > 0);
    release();
    const { outcome, text } = await sent;
    assert.deepEqual([outcome, text], ['completed', `You said: steer ${MARKS.askPrompt}`]);
    assert.equal((await session.turnOver(word)).filter(({ verdict }) => verdict === 'ask').length, 1);
  });

  test('a denied message never reaches the model, and the turn goes on', async () => {
    const { word, release } = await heldTurn();
    const { exitCode, stderr } = await world.cli(['send', session.id, MARKS.denyPrompt, '--now', '--wait']);
    assert.equal(exitCode, 5);
    assert.ok(stderr.includes(DENY_REASON), stderr);
    release();
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
    assert.deepEqual([model.asked(word).length, timesSeen(MARKS.denyPrompt)], [4, 0]);
  });

  test('a message that the turn ends ahead of runs once, as a turn of its own', async () => {
    const { word, release } = await heldTurn();
    await cli('send', 'after a stop', '--now');
    await cli('interrupt');
    release();
    assert.equal((await session.turnOver('after a stop')).at(-1).outcome, 'completed');
    assert.deepEqual([model.asked(word).length, model.asked('after a stop').length], [1, 1]);
    await tui.press('C-u');
    await tui.sees(EMPTY_COMPOSER);
  });

  test('a Stop at the terminal in the instant of the handover leaves nothing in the composer', async (t) => {
    const { release } = await heldTurn();
    const { input_id } = await cli('send', 'caught in between', '--now');
    release();
    // With the daemon frozen, qwen stays between its two steps, and holds the message.
    const { daemon_pid } = session.peek();
    const input = join(session.bridge_dir, 'qwen/input.ndjson');
    await until(() => readFile(input).includes('caught in between'), { everyMs: 1 });
    process.kill(daemon_pid, 'SIGSTOP');
    t.after(() => process.kill(daemon_pid, 'SIGCONT'));
    await tui.sees(/⏳|You said: caught in between/);
    await tui.press('Escape');
    await tui.sees(/^> caught in between|You said: caught in between/m);
    process.kill(daemon_pid, 'SIGCONT');
    await cli('wait');
    const fates = session.journal().filter((one) => one.input_id === input_id && /message|withdrawn/.test(one.type));
    t.diagnostic(`Its fate was ${fates[0].type}.`);
    assert.equal(fates.length, 1);
    assert.equal(model.asked('caught in between').length, fates[0].type === 'user_message' ? 1 : 0);
    await tui.sees(EMPTY_COMPOSER);
  });
});

test('the queue is listed, and a waiting message can be cancelled or sent now', async () => {
  const { word, release } = await heldTurn();
  const [unwanted, urgent] = [await cli('send', 'unwanted'), await cli('send', 'urgent')];
  assert.deepEqual((await session.status()).queue, [
    { input_id: unwanted.input_id, text: 'unwanted', origin: 'script', delivery: 'queue' },
    { input_id: urgent.input_id, text: 'urgent', origin: 'script', delivery: 'queue' },
  ]);
  if (isBuiltIn()) await until(async () => (await web.snapshot()).pending_inputs.length === 2);
  assert.equal((await world.cli(['cancel', session.id])).exitCode, 2);
  assert.equal((await cli('cancel', unwanted.input_id)).text, 'unwanted');
  assert.equal((await world.cli(['cancel', session.id, unwanted.input_id])).exitCode, 1);
  await cli('send', '--queued');
  release();
  await session.turnOver(word);
  assert.deepEqual([model.asked(word).length, timesSeen('urgent'), timesSeen('unwanted')], [1, 1, 0]);
  assert.deepEqual((await web.snapshot()).pending_inputs, []);
});

describe('decline with a reason', () => {
  test('the model is told why, and the turn goes on', async () => {
    const word = model.script(calls(append('declined')), { say: 'Understood.' });
    const sent = cli('send', word, '--wait');
    await asked();
    await cli('deny', '--reason', 'Use the <other> file');
    const { outcome, text } = await sent;
    assert.deepEqual([outcome, text, world.runsOf('declined')], ['completed', 'Understood.', 0]);
    assert.match(model.told(word), /Their reason: Use the <other> file/);
    const { allowed, by, reason } = session.journal('approval_settled').at(-1);
    assert.deepEqual([allowed, by, reason], [false, 'script', 'Use the <other> file']);
  });

  test('the other calls of the step keep their results', async () => {
    const word = model.script(calls(append('refused'), shell('echo kept-output | tee kept')));
    await web.send(word);
    const open = await asked(2);
    await cli('deny', open.find(({ input }) => input.command.includes('refused')).id, '--reason', 'Not that one');
    await cli('approve');
    await session.turnOver(word);
    assert.deepEqual([world.runsOf('refused'), world.runsOf('kept'), timesSeen('Not that one')], [0, 1, 1]);
    assert.match(model.told(word), /kept-output/);
  });

  test("so does a policy's question", async () => {
    const word = model.script(calls(append(MARKS.ask)));
    await web.send(word);
    const [card] = await web.awaitCards();
    await until(() => session.journal('approval_asked').at(-1).input.command?.includes(MARKS.ask));
    await (isBuiltIn()
      ? web.answer(card, 'decline', undefined, { reason: 'Too risky' })
      : cli('deny', '--reason', 'Too risky'));
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
    assert.match(model.told(word), /Their reason: Too risky/);
    assert.equal(world.runsOf(MARKS.ask), 0);
  });
});

describe('always allow', () => {
  /** Runs a turn whose one call must be asked about, and declines it. */
  async function assertAsks(call) {
    const word = model.script(calls(call));
    await web.send(word);
    await asked();
    await cli('deny');
    await session.turnOver(word);
  }

  test('a command is covered word for word, in its folder, also after a restart, until it is revoked', async () => {
    const settings = readFile(join(world.home, '.qwen/settings.json'));
    const word = model.script(calls(append('granted')), calls(append('granted')));
    await web.send(word);
    await asked();
    await cli('approve', '--always');
    await session.turnOver(word);
    const { daemon_pid } = session.peek();
    process.kill(daemon_pid, 'SIGKILL');
    await until(() => session.peek().daemon_pid !== daemon_pid && session.peek().connection === 'connected');
    await session.ask(model.script(calls(append('granted'))));
    assert.deepEqual([world.runsOf('granted'), session.journal('grant_used').length], [3, 2]);

    writeFile(join(world.workspace, 'sub/file'), '');
    await assertAsks(shell('echo x >> granted; echo more'));
    await assertAsks(tool('run_shell_command', { ...append('granted').args, directory: join(world.workspace, 'sub') }));
    const [grant] = await cli('grants');
    assert.deepEqual(await cli('grants', '--revoke', grant.grant_id), []);
    await assertAsks(append('granted'));
    assert.equal(world.runsOf('granted'), 3);
    assert.equal(readFile(join(world.home, '.qwen/settings.json')), settings);
    assert.equal(readFile(join(world.workspace, '.qwen/settings.json')), undefined);
  });

  test("edits are covered inside the workspace alone, and a policy's question never", async () => {
    const inside = (name) => join(world.workspace, name);
    const word = model.script(calls(write(inside('a.txt')), write(inside('b.txt'))), calls(write(inside('new/c.txt'))));
    await web.send(word);
    const [card] = await web.awaitCards(2);
    if (isBuiltIn()) assert.equal(card.always, `all edits of files inside ${world.workspace}`);
    await (isBuiltIn()
      ? web.answer(card, 'accept', undefined, { scope: 'always' })
      : cli('approve', (await asked(2))[0].id, '--always'));
    await session.turnOver(word);
    assert.deepEqual(['a.txt', 'b.txt', 'new/c.txt'].map(inside).map(readFile), ['new', 'new', 'new']);

    symlinkSync(world.root, inside('way-out'));
    await assertAsks(write(inside('way-out/escaped.txt')));
    const held = model.script(calls(write(inside(MARKS.ask))));
    await web.send(held);
    await asked();
    assert.equal((await world.cli(['approve', session.id, '--always'])).exitCode, 2);
    await cli('deny');
    await session.turnOver(held);
    await session.ask(model.script(calls(write(inside(MARKS.deny)))));
    for (const name of ['way-out/escaped.txt', MARKS.ask, MARKS.deny]) assert.equal(readFile(inside(name)), undefined);
  });
});
