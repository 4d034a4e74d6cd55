// Runs: more on built-in, more on built-in with main.
// What a remote Stop leaves to the person at the terminal.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { append, calls } from '../support/model.js';
import { EMPTY_COMPOSER } from '../support/terminal.js';
import { eventually, gate, until } from '../support/wait.js';
import { createWorld } from '../support/world.js';

let world, session, tui;
before(async () => {
  world = await createWorld();
  session = await world.start();
  ({ tui } = session);
});
after(() => world.close());

/** Starts a reply that never ends. Returns the function that stops it. */
async function endlessReply(opening) {
  const word = world.model.script({ say: [opening, gate()] });
  await session.web.send(word);
  await tui.sees(opening);
  return async () => {
    await session.web.post('interrupt');
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  };
}

/** Ends the draft with `last`, sends it, and returns the prompt that qwen recorded. */
async function sendDraft(last) {
  await tui.type(last);
  await tui.sees(last);
  await tui.press('Enter');
  return (await session.turnOver(last)).find(({ type }) => type === 'user_message').text;
}

test('an empty composer stays empty, and takes the very next key', async () => {
  const stop = await endlessReply('First reply');
  await stop();
  await tui.type('!');
  await tui.sees('shell mode enabled');
  await tui.press('Escape');
  await tui.sees(EMPTY_COMPOSER);
});

test('a person who types all the while loses no key and gains none', async () => {
  const stop = await endlessReply('Second reply');
  let draft = '';
  const typeMore = () => {
    const more = `é${draft.length} `;
    draft += more;
    return tui.type(more);
  };
  while (draft.length < 200) await typeMore();
  await tui.sees(draft.split(' ').at(-2));
  let isOver = false;
  await Promise.all([
    stop().finally(() => (isOver = true)),
    until(() => typeMore().then(() => isOver), { everyMs: 50 }),
  ]);
  assert.equal(await sendDraft('∎'), `${draft}∎`);
});

test('a message that was queued at the terminal returns to the composer', async () => {
  const stop = await endlessReply('Third reply');
  await tui.submit('queued words');
  await tui.sees('1 queued');
  await stop();
  assert.equal(await sendDraft('¶'), 'queued words¶');
});

test('a draft that approvals hide is there again afterwards', async () => {
  await tui.type('hidden draft');
  await tui.sees('> hidden draft');
  const word = world.model.script(calls(append('stopped'), append('stopped-too')));
  await session.web.send(word);
  await session.web.awaitCards(2);
  await tui.sees('Yes, allow once');
  await session.web.post('interrupt');
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  await tui.sees('> hidden draft');
  assert.equal(await sendDraft('†'), 'hidden draft†');
});

test('a retry with Ctrl+Y is a turn, which can be stopped', async () => {
  const step = { status: 400 };
  const word = world.model.script(step);
  assert.equal((await session.ask(word)).at(-1).outcome, 'failed');
  Object.assign(step, { status: undefined, say: ['Second attempt', gate()] });
  await tui.sees('Ctrl+Y');
  await tui.press('C-y');
  await until(() => session.peek().status === 'running');
  assert.equal((await world.json(['interrupt', session.id])).interrupted, true);
  await eventually(async () =>
    assert.deepEqual((await session.web.lines(word)).slice(2), [
      'assistant (interrupted): Second attempt',
      'notice: interrupted',
    ]),
  );
});

test('in vim mode, where Ctrl+C spares the draft, nothing is undone', async () => {
  await session.ask('/vim');
  await tui.sees('-- NORMAL --');
  await tui.type('i');
  await tui.sees('-- INSERT --');
  const stop = await endlessReply('Fourth reply');
  await tui.type('vim draft');
  await tui.sees('> vim draft');
  await stop();
  await tui.type('§');
  await tui.sees('> vim draft§');
});
