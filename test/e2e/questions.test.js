// Runs: more on omnigent, more on built-in with main, release on built-in, release on omnigent with main.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { append, calls, textOf, tool } from '../support/model.js';
import { until } from '../support/wait.js';
import { createWorld, writeFile } from '../support/world.js';

let world, model, session, web, tui;
before(async () => {
  world = await createWorld({ settings: { permissions: { allow: ['agent'] } } });
  session = await world.start();
  ({ model } = world);
  ({ web, tui } = session);
});
after(() => world.close());

const toldModel = (word) =>
  textOf(
    model
      .asked(word)
      .at(-1)
      .messages.findLast(({ role }) => role === 'tool'),
  );
const settledIn = (events) =>
  events
    .filter(({ type }) => type === 'approval_settled')
    .map(({ allowed, by }) => `${allowed ? 'accepted' : 'rejected'} by ${by}`);

/** Has the model make these calls. Returns the prompt's word, and a card for each call. */
async function raise(...list) {
  const word = model.script(calls(...list));
  await web.send(word);
  return [word, ...(await web.awaitCards(list.length))];
}

describe("a sub-agent's approval", () => {
  const agent = (...steps) =>
    tool('agent', {
      description: 'Do a chore',
      prompt: model.script(...steps.map((call) => calls(call))),
      subagent_type: 'general-purpose',
      run_in_background: false,
    });
  const ANSWERS = {
    'accepted by web': (card) => web.answer(card, 'accept'),
    'rejected by web': (card) => web.answer(card, 'decline'),
    'accepted by terminal': () => tui.press('1'),
    'rejected by terminal': () => tui.press('Escape'),
  };
  for (const [outcome, answer] of Object.entries(ANSWERS)) {
    test(`is shown on the web, and ${outcome}`, async () => {
      const name = outcome.replaceAll(' ', '-');
      const [word, card] = await raise(agent(append(name)));
      assert.match(card.message, /A sub-agent wants to run a command/);
      assert.equal(card.content_preview, `echo x >> ${name}`);
      await tui.sees(/Approval requested by[^]*1\. Yes/);
      assert.equal(world.runsOf(name), 0);
      await answer(card);

      assert.deepEqual(settledIn(await session.turnOver(word)), [outcome]);
      assert.equal(world.runsOf(name), Number(outcome.startsWith('accepted')));
      await web.awaitCards(0);
    });
  }

  test('after a Stop there, neither the sub-agent nor its parent starts another call', async () => {
    const read = (name) => tool('read_file', { file_path: writeFile(join(world.workspace, name), 'read too late') });
    const word = model.script(calls(agent(append('stopped'), read('by-agent'))), calls(read('by-parent')));
    await web.send(word);
    await web.awaitCards();
    await tui.sees(/Approval requested by[^]*1\. Yes/);
    await web.post('interrupt');

    const events = await session.turnOver(word);
    assert.equal(world.runsOf('stopped'), 0);
    assert.doesNotMatch(JSON.stringify([events, model.requests]), /read too late/);
  });

  test('of two at once, each answer reaches only its own call', async () => {
    const names = ['left', 'right'];
    const [word, ...cards] = await raise(...names.map((name) => agent(append(name))));
    const [, shown] = /Approval requested by[^]*?>> (left|right)/.exec(
      await tui.sees(/Approval requested by[^]*1\. Yes/),
    );
    const hidden = names.find((name) => name !== shown);
    const cardOf = (name) => cards.find(({ content_preview }) => content_preview.endsWith(name));
    const answered = session.journal('approval_answered').length;
    await web.answer(cardOf(hidden), 'accept');
    await until(() => session.journal('approval_answered').length > answered);
    await web.answer(cardOf(shown), 'decline');

    assert.deepEqual(settledIn(await session.turnOver(word)).sort(), ['accepted by web', 'rejected by web']);
    assert.deepEqual([hidden, shown].map(world.runsOf), [1, 0]);
  });
});

describe('a question of the model', () => {
  const question = (header, labels, multiSelect = false) => ({
    question: `Which ${header} do you want?`,
    header,
    multiSelect,
    options: labels.map((label) => ({ label, description: `Take ${label}.` })),
  });
  const colour = question('colour', ['Red', 'Green', 'Blue']);
  const toppings = question('toppings', ['Olives', 'Basil', 'Capers'], true);
  const size = question('size', ['Small', 'Large']);
  const asking = (...questions) => tool('ask_user_question', { questions });
  const answersTold = (word) => [...toldModel(word).matchAll(/^\*\*(.+?)\*\*: (.*)$/gm)].map((match) => match.slice(1));

  for (const [name, ...pairs] of [
    ['one choice', [colour, 'Green']],
    ['several choices', [toppings, ['Olives', 'Capers']]],
    ['typed words', [colour, '2 shades; "teal" $HOME 青;']],
    ['several questions', [colour, 'Blue'], [toppings, ['Basil', 'extra cheese']], [size, 'Huge']],
  ]) {
    test(`is a form on the web, whose answer the model gets: ${name}`, async () => {
      const questions = pairs.map(([asked]) => asked);
      const [word, card] = await raise(asking(...questions));
      assert.deepEqual(card.ask_user_question.questions, questions);
      await web.answer(card, 'accept', Object.fromEntries(pairs.map(([asked, answer]) => [asked.question, answer])));

      assert.deepEqual(settledIn(await session.turnOver(word)), ['accepted by web']);
      assert.deepEqual(
        answersTold(word),
        pairs.map(([{ header }, answer]) => [header, [answer].flat().join(', ')]),
      );
    });
  }

  test('is rejected on the web', async () => {
    const [word, card] = await raise(asking(colour));
    await web.answer(card, 'decline');
    const events = await session.turnOver(word);
    assert.deepEqual(settledIn(events), ['rejected by web']);
    assert.equal(events.find(({ type }) => type === 'tool_result').status, 'cancelled');
  });

  test('is answered at the terminal, which clears the form', async () => {
    const [word] = await raise(asking(size));
    await tui.sees('❯ 1. Small');
    await tui.press('2');
    assert.deepEqual(settledIn(await session.turnOver(word)), ['accepted by terminal']);
    assert.deepEqual(answersTold(word), [['size', 'Large']]);
    await web.awaitCards(0);
  });
});

test('a plan is shown whole, and work starts only once it is accepted', async () => {
  const plan = '## Plan\n\n1. Append a line.\n2. Report back.';
  await session.ask('/approval-mode plan');
  const [rejected, first] = await raise(tool('exit_plan_mode', { plan }));
  assert.equal(first.content_preview, plan);
  await web.answer(first, 'decline');
  assert.deepEqual(settledIn(await session.turnOver(rejected)), ['rejected by web']);
  await tui.sees(/plan mode/i);

  const word = model.script(calls(tool('exit_plan_mode', { plan })), calls(append('planned')));
  await web.send(word);
  await web.answer((await web.awaitCards())[0], 'accept');
  const command = async () => (await web.cards()).find(({ content_preview }) => content_preview.endsWith('planned'));
  await web.answer(await until(command), 'accept');
  await session.turnOver(word);
  assert.equal(world.runsOf('planned'), 1);
});
