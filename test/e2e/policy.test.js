import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { append, calls, shell, tool } from '../support/model.js';
import { ASK_REASON, DENY_REASON, govern, MARKS } from '../support/policies.js';
import { IS_MAIN } from '../support/qwens.js';
import { until } from '../support/wait.js';
import { createWorld, writeFile } from '../support/world.js';

let world, model, session, web, tui;
before(async () => {
  world = await createWorld();
  session = await world.start();
  await govern(world.server, session.id);
  ({ model } = world);
  ({ web, tui } = session);
});
after(() => world.close());

const verdictsOf = (events, phase = 'tool_call') =>
  events
    .filter((event) => event.type === 'policy_verdict' && event.phase === phase)
    .map(({ verdict, by }) => `${verdict} by ${by}`);

test('a denied call does not run, nobody is asked, and the model and the web are told why', async () => {
  const word = model.script(calls(append(MARKS.deny)));
  const events = await session.ask(word);
  assert.equal(world.runsOf(MARKS.deny), 0);
  assert.deepEqual(verdictsOf(events), ['deny by policy']);
  assert.ok(!events.some(({ type }) => type === 'approval_asked'));
  assert.ok(model.told(word).includes(DENY_REASON));
  assert.ok((await web.lines(word)).includes('notice: policy_denied'));
});

test("an allowed call still needs qwen's own consent, and is evaluated once", async () => {
  const word = model.script(calls(append('allowed')));
  await web.send(word);
  const [card] = await web.awaitCards();
  assert.equal(world.runsOf('allowed'), 0);
  await web.answer(card, 'accept');
  assert.deepEqual(verdictsOf(await session.turnOver(word)), ['allow by policy']);
  assert.equal(world.runsOf('allowed'), 1);
});

const ANSWERS = {
  'allow by web': (card) => web.answer(card, 'accept'),
  'deny by web': (card) => web.answer(card, 'decline'),
  'allow by terminal': () => tui.press('1'),
  'deny by terminal': () => tui.press('Escape'),
};
for (const [verdict, answer] of Object.entries(ANSWERS)) {
  test(`an ASK is one question with its reason: ${verdict}`, async () => {
    const name = `${MARKS.ask}-${verdict.replaceAll(' ', '-')}`;
    const word = model.script(calls(append(name)));
    await web.send(word);
    await until(() => session.journal('approval_asked').some(({ input }) => input.command?.endsWith(name)));
    await tui.sees(new RegExp(`${ASK_REASON}[^]*1\\. Yes`));
    const [card] = await web.awaitCards();
    assert.ok(card.message.includes(ASK_REASON));
    await answer(card);

    const events = await session.turnOver(word);
    // A decline ends the turn, and a busy daemon can journal its verdict just behind that end.
    const sinceItsStart = session.journal().filter(({ seq }) => seq >= events[0].seq);
    assert.deepEqual(verdictsOf(sinceItsStart), ['ask by policy', verdict]);
    assert.equal(events.filter(({ type }) => type === 'approval_asked').length, 1);
    assert.equal(world.runsOf(name), Number(verdict.startsWith('allow')));
    await web.awaitCards(0);
  });
}

test('an ASK that is queued behind another gets its turn', async () => {
  const names = [`${MARKS.ask}-first`, `${MARKS.ask}-second`];
  const word = model.script(calls(...names.map(append)));
  await web.send(word);
  await until(() => session.peek().pending_approvals.length === 2);
  for (const name of names) {
    const cardFor = async () => (await web.cards()).find(({ content_preview }) => content_preview.includes(name));
    await web.answer(await until(cardFor), 'accept');
  }
  await session.turnOver(word);
  assert.deepEqual(names.map(world.runsOf), [1, 1]);
});

test('a path that qwen unescapes between its hooks is one call with one question', async () => {
  const file_path = join(world.workspace, `${MARKS.ask}\\ escaped`);
  const word = model.script(calls(tool('write_file', { file_path, content: 'x\n' })));
  await web.send(word);
  await web.answer((await web.awaitCards())[0], 'accept');
  assert.deepEqual(verdictsOf(await session.turnOver(word)), ['ask by policy', 'allow by web']);
  assert.equal(world.runsOf(`${MARKS.ask} escaped`), 1);
});

test('a read, which qwen approves itself, is governed in both directions', async () => {
  const barred = writeFile(join(world.workspace, `${MARKS.deny}.txt`), 'barred by name');
  const leaky = writeFile(join(world.workspace, 'leaky.txt'), `barred by content ${MARKS.denyResult}`);
  const word = model.script(calls(tool('read_file', { file_path: barred }), tool('read_file', { file_path: leaky })));
  const events = await session.ask(word);
  assert.doesNotMatch(JSON.stringify(model.asked(word).at(-1).messages), /barred by/);
  assert.deepEqual(verdictsOf(events).sort(), ['allow by policy', 'deny by policy']);
  assert.deepEqual(verdictsOf(events, 'tool_result'), ['deny by policy']);
});

test('a typed prompt is denied, or held until a person allows it', async () => {
  await tui.submit(MARKS.denyPrompt);
  assert.equal((await session.turnOver(MARKS.denyPrompt)).at(-1).outcome, 'denied');
  await tui.sees(DENY_REASON);
  assert.equal(model.asked(MARKS.denyPrompt).length, 0);

  await tui.submit(MARKS.askPrompt);
  const [card] = await web.awaitCards();
  assert.equal(model.asked(MARKS.askPrompt).length, 0);
  await web.answer(card, 'accept');
  assert.deepEqual(verdictsOf(await session.turnOver(MARKS.askPrompt), 'prompt'), ['ask by policy', 'allow by web']);
  assert.equal(model.asked(MARKS.askPrompt).length, 1);
});

test('a long paste, which qwen folds, is judged and mirrored by its content', async () => {
  const lines = Array.from({ length: 20 }, (_, line) => `line\\${line}`).join('\n');
  async function submitFolded(text) {
    await tui.paste(text);
    await tui.sees(/^> \[Pasted Content \d+ chars\]/m);
    const turns = session.journal('turn_start').length;
    // qwen ignores an Enter that comes right after a paste.
    await until(async () => (await tui.press('Enter'), session.journal('turn_start').length > turns), { everyMs: 300 });
    return session.turnOver(text);
  }
  assert.equal((await submitFolded(`${lines}\nbarred paste ${MARKS.denyPrompt}`)).at(-1).outcome, 'denied');
  assert.equal(model.asked('barred paste').length, 0);

  await submitFolded(`${lines}\nharmless paste`);
  assert.equal((await web.lines('harmless paste'))[0], `user: ${lines}\nharmless paste`);
});

test('a prompt that is denied behind a call leaves the real result in the mirror', async () => {
  const word = model.script(
    calls(shell('echo x >> waiting; until test -e go; do sleep 0.1; done; echo real-$((6 * 7))')),
  );
  await web.send(word);
  await web.answer((await web.awaitCards())[0], 'accept');
  await until(() => world.runsOf('waiting'));
  await tui.submit(`meanwhile ${MARKS.denyPrompt}`);
  await tui.sees('1 queued');
  writeFile(join(world.workspace, 'go'), '');
  assert.match((await session.turnOver(word)).find(({ type }) => type === 'tool_result').output, /real-42/);
  // qwen's main branch carries the turn on without it.
  assert.equal((await session.turnOver('meanwhile')).at(-1).outcome, IS_MAIN ? 'completed' : 'denied');
  assert.equal(model.asked('meanwhile').length, 0);
});

test('in yolo mode a denial holds and an ASK is asked', async () => {
  await session.ask('/approval-mode yolo');
  const names = ['yolo', `yolo-${MARKS.deny}`, `yolo-${MARKS.ask}`];
  const word = model.script(...names.map((name) => calls(append(name))));
  await web.send(word);
  const [card] = await web.awaitCards();
  assert.deepEqual(names.map(world.runsOf), [1, 0, 0]);
  await web.answer(card, 'accept');
  await session.turnOver(word);
  assert.deepEqual(names.map(world.runsOf), [1, 0, 1]);
});
