import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { CALL_USAGE, calls, MODEL, shell, tool } from '../support/model.js';
import { EMPTY_COMPOSER } from '../support/terminal.js';
import { eventually, gate, until } from '../support/wait.js';
import { createWorld, readFile, writeFile } from '../support/world.js';

let world, model, session, web, tui;
before(async () => {
  world = await createWorld();
  session = await world.start();
  ({ model } = world);
  ({ web, tui } = session);
});
after(() => world.close());

const webStatusIs = (status) => until(async () => (await web.snapshot()).status === status);

describe('mirroring', () => {
  test('a typed prompt keeps its words, and thinking, calls and results follow in order', async () => {
    const file = writeFile(join(world.workspace, 'notes.txt'), 'the notes\n');
    writeFile(join(world.workspace, 'other.txt'), 'attached text\n');
    const word = model.script(
      { think: 'Let me look.', say: 'Reading.', calls: [tool('read_file', { file_path: file })] },
      { say: 'Read it.' },
    );
    const prompt = `${word} @other.txt for me@example.com 你好`;
    await tui.submit(prompt);
    await session.turnOver(word);

    const lines = [
      `user: ${prompt}`,
      'thinking: Let me look.',
      'assistant: Reading.',
      'call: read_file',
      'result',
      'assistant: Read it.',
    ];
    assert.deepEqual(await web.lines(word), lines);
    const items = await web.itemsFrom(word);
    assert.deepEqual(JSON.parse(items[3].arguments), { file_path: file });
    assert.match(items[4].output, /the notes/);
    assert.equal(items[4].call_id, items[3].call_id);
    assert.equal(new Set(items.map((item) => item.response_id)).size, 1);
  });

  test('a reply streams as it is written, with the status running until it ends', async (t) => {
    const rest = gate();
    const word = model.script({ say: ['First words', rest, ' and the rest.'] });
    const live = await web.listen();
    t.after(live.close);
    await web.send(word);
    await until(() => live.some((event) => event.delta === 'First words'));
    await webStatusIs('running');
    assert.equal((await session.status()).status, 'running');
    assert.deepEqual(await web.lines(word), [`user: ${word}`]);

    rest.open();
    await session.turnOver(word);
    await webStatusIs('idle');
    assert.deepEqual(await web.lines(word), [`user: ${word}`, 'assistant: First words and the rest.']);
  });

  test('text typed during a reply is a message of its own, and the replies stay apart', async () => {
    const rest = gate();
    const word = model.script({ say: ['One moment', rest] });
    await web.send(word);
    await tui.sees('One moment');
    await tui.submit('and another thing');
    await tui.sees(EMPTY_COMPOSER);
    rest.open();
    await eventually(async () => {
      const [, first, typed, second, ...others] = await web.lines(word);
      assert.deepEqual([first, typed, others], ['assistant: One moment', 'user: and another thing', []]);
      assert.match(second, /^assistant: You said: .*and another thing/s);
    });
    await session.turnOver('and another thing');
  });

  test('a model error is an error, not a reply', async () => {
    const word = model.script({ status: 400, say: 'no such model' });
    assert.equal((await session.ask(word)).at(-1).outcome, 'failed');
    assert.deepEqual(await web.lines(word), [`user: ${word}`, 'error: model_error']);
    assert.match((await web.itemsFrom(word))[1].message, /no such model/);
    await webStatusIs('idle');
  });

  test('usage is cumulative with its cached share, beside the model and the context', async () => {
    const count = model.requests.filter(({ answered }) => answered).length;
    await eventually(async () => {
      assert.ok(world.sideTokens('input', session) > 0);
      const { usage_by_model, llm_model, last_total_tokens, context_window } = await web.snapshot();
      const { input_tokens, cache_read_input_tokens, output_tokens } = usage_by_model[MODEL];
      assert.deepEqual(
        [input_tokens + cache_read_input_tokens, cache_read_input_tokens, output_tokens],
        ['input', 'cached', 'output'].map((field) => CALL_USAGE[field] * count + world.sideTokens(field, session)),
      );
      assert.deepEqual([llm_model, last_total_tokens, context_window], [MODEL, 1050, 1_000_000]);
    });
  });
});

describe('steering from the web', () => {
  test('messages run one at a time, in order, each shown once in its own words', async () => {
    const hold = gate();
    const first = model.script({ say: [hold, 'Finally.'] });
    const texts = ['same text', 'same text', 'mail me@example.com about @notes.txt\n\n  "indented" 🙂'];
    await web.send(first);
    await until(() => model.asked(first).length);
    for (const text of texts) await web.send(text);
    assert.equal(session.journal('input_queued').at(-1).text, texts[2]);
    hold.open();
    await session.turnOver(texts[2]);

    const lines = await web.lines(first);
    assert.deepEqual(
      lines.filter((line) => line.startsWith('user')),
      [first, ...texts].map((text) => `user: ${text}`),
    );
    assert.deepEqual(
      lines.map((line) => line.split(':')[0]),
      Array(4).fill(['user', 'assistant']).flat(),
    );
    assert.deepEqual((await web.snapshot()).pending_inputs, []);
  });

  test('a message that the browser sends again runs once', async () => {
    const stableId = 'ab'.repeat(16);
    await web.send('only once', stableId);
    await session.turnOver('only once');
    await web.send('only once', stableId);
    await until(async () => (await web.snapshot()).pending_inputs.length === 0);
    await session.ask('a marker');
    assert.equal(model.asked('only once').length, 1);
  });

  test('a slash command leaves nothing pending', async () => {
    await session.ask('/about');
    assert.equal((await web.lines()).at(-1), 'command: about');
    assert.deepEqual((await web.snapshot()).pending_inputs, []);
  });

  test('Stop works twice in a row, keeps a draft, and withdraws what waits', async () => {
    const first = model.script({ say: ['Half a reply', gate()] });
    await web.send(first);
    await tui.sees('Half a reply');
    await web.send('never sent');
    await web.post('interrupt');
    await session.turnOver(first);
    const stopped = ['assistant (interrupted): Half a reply', 'notice: interrupted', 'notice: message_withdrawn'];
    assert.deepEqual(await web.lines(first), [`user: ${first}`, ...stopped]);
    assert.match((await web.itemsFrom(first)).at(-1).message, /never sent/);

    const second = model.script({ say: [gate()] });
    await web.send(second);
    await until(() => model.asked(second).length);
    await tui.sees(/^> {3}\S[^]*to steer/m);
    await tui.type('my draft');
    await tui.sees('> my draft');
    await web.post('interrupt');
    await session.turnOver(second);
    assert.deepEqual(await web.lines(second), [`user: ${second}`, 'notice: interrupted']);
    await webStatusIs('idle');

    await session.ask('still there?');
    await tui.sees(/^> my draft\W*$/m);
    await tui.press('C-u');
    assert.equal(model.asked('never sent').length, 0);
  });

  test('in shell mode a message waits, and the status says why', async () => {
    await tui.sees(EMPTY_COMPOSER);
    await tui.type('!');
    await tui.sees('shell mode enabled');
    await web.send('echo ran >> shell-mode');
    await until(() => session.peek().waiting_on);
    const { status, waiting_on, queued } = await session.status();
    assert.deepEqual([status, queued], ['needs_input', 1]);
    assert.match(waiting_on, /shell mode/);

    await tui.press('Escape');
    await session.turnOver('shell-mode');
    assert.equal(model.asked('shell-mode').length, 1);
    assert.equal(world.runsOf('shell-mode'), 0);
  });
});

describe('approvals', () => {
  const verdictsOf = (events) =>
    events.filter(({ type }) => type === 'approval_settled').map(({ allowed, by }) => [allowed, by]);

  test('a card shows an edit as a diff, and the web can approve it', async () => {
    const file = writeFile(join(world.workspace, 'poem.txt'), 'roses\nare red\n');
    const read = tool('read_file', { file_path: file });
    const word = model.script(
      calls(read),
      calls(tool('edit', { file_path: file, old_string: 'red', new_string: 'blue' })),
    );
    await web.send(word);
    const [card] = await web.awaitCards();
    assert.ok(card.message.includes(file));
    assert.match(card.content_preview, /^ roses\n-are red\n\+are blue$/m);
    assert.equal((await session.status()).pending_approvals[0].tool, 'edit');

    await web.answer(card, 'accept');
    assert.deepEqual(verdictsOf(await session.turnOver(word)), [[true, 'web']]);
    assert.equal(readFile(file), 'roses\nare blue\n');
  });

  for (const [key, allowed] of [
    ['1', true],
    ['Escape', false],
  ]) {
    test(`${key} at the terminal clears the card, and a later web answer changes nothing`, async () => {
      const word = model.script(calls(shell(`echo x >> key-${key}`)));
      await web.send(word);
      const [card] = await web.awaitCards();
      assert.equal(card.content_preview, `echo x >> key-${key}`);
      await tui.sees('Yes, allow once');
      await tui.press(key);
      await web.awaitCards(0);
      await web.answer(card, allowed ? 'cancel' : 'accept').catch(({ status }) => assert.equal(status, 409));
      assert.deepEqual(verdictsOf(await session.turnOver(word)), [[allowed, 'terminal']]);
      assert.equal(world.runsOf(`key-${key}`), Number(allowed));
      assert.ok((await web.lines(word)).includes('result'));
    });
  }

  test('a web Reject closes the dialog at the terminal', async () => {
    const word = model.script(calls(shell('echo x >> rejected')));
    await web.send(word);
    await web.answer((await web.awaitCards())[0], 'decline');
    assert.deepEqual(verdictsOf(await session.turnOver(word)), [[false, 'web']]);
    assert.doesNotMatch(await tui.sees(EMPTY_COMPOSER), /Yes, allow once/);
    assert.equal(world.runsOf('rejected'), 0);
  });

  test('parallel calls that are answered at once each run once, and a Reject spares the others', async () => {
    const names = ['one', 'two', 'three', 'four'];
    const word = model.script(calls(...names.map((name) => shell(`echo x >> ${name}`))));
    await web.send(word);
    const cards = await web.awaitCards(4);
    await Promise.all(
      cards.map((card) => web.answer(card, card.content_preview.endsWith('two') ? 'decline' : 'accept')),
    );
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
    assert.deepEqual(names.map(world.runsOf), [1, 0, 1, 1]);
  });

  test('Stop at an approval runs nothing and clears the cards', async () => {
    const word = model.script(calls(shell('echo x >> stopped'), shell('echo y >> stopped')));
    await web.send(word);
    await web.awaitCards(2);
    await web.post('interrupt');
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
    await web.awaitCards(0);
    assert.equal(world.runsOf('stopped'), 0);
  });
});

test('stopping the session from the web ends qwen, with its last words delivered', async () => {
  const word = model.script({ say: ['Last words', gate()] });
  await web.send(word);
  await tui.sees('Last words');
  await web.post('stop_session');
  await until(async () => (await world.processes()).length === 0);
  assert.equal((await session.status()).status, 'ended');
  assert.deepEqual(await web.lines(word), [
    `user: ${word}`,
    'assistant (interrupted): Last words',
    'notice: interrupted',
  ]);
  assert.equal((await web.snapshot()).status, 'idle');
});
