// The tests that each tested version of qwen and Omnigent must pass.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { dialectOf } from '../../../src/qwen/dialects/known.ts';
import { qwenCommand } from '../../support/install.js';
import { append, CALL_USAGE, calls, MODEL, tool } from '../../support/model.js';
import { startOmnigent } from '../../support/omnigent.js';
import { ASK_REASON, DENY_REASON, govern, MARKS } from '../../support/policies.js';
import { eventually, gate, until } from '../../support/wait.js';
import { api } from '../../support/web.js';
import { createWorld, writeFile } from '../../support/world.js';

const rows = [];
const row = (name, run) => rows.push({ name, run });

let world, model, session, web, tui;
async function start(args) {
  session = await world.start(args);
  ({ web, tui } = session);
}

/** Runs the rows on one set-up. `lacks` names those that it cannot pass, and why. */
export function testCore({ qwen, omnigent, lacks = {} }) {
  let server;
  before(async () => {
    server = omnigent && (await startOmnigent({ version: omnigent }));
    const env = { OMNIGENT_QWEN_PATH: await qwenCommand(qwen) };
    world = await createWorld({ server, env, settings: { permissions: { allow: ['agent'] } }, stockQwen: true });
    ({ model } = world);
    await start();
    await govern(world.server, session.id);
    assert.deepEqual([session.qwen_version, session.policy, session.basic_mode], [qwen, 'enforce', null]);
    if (omnigent) assert.equal((await api(server, 'GET', '/api/version')).version, omnigent);
  });
  after(async () => {
    await world?.close();
    await server?.close();
  });
  for (const { name, run } of rows) test(name, { skip: lacks[name] }, run);
}

const settled = (events) => events.filter(({ type }) => type === 'approval_settled').map((e) => [e.allowed, e.by]);

row('Typed prompt, thinking, tool call and result', async () => {
  const file_path = writeFile(join(world.workspace, 'notes.txt'), 'the notes\n');
  const word = model.script(
    { think: 'Hm.', say: 'Reading.', calls: [tool('read_file', { file_path })] },
    { say: 'Read.' },
  );
  await tui.submit(`${word} 你好`);
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
  const work = ['thinking: Hm.', 'assistant: Reading.', 'call: read_file', 'result', 'assistant: Read.'];
  assert.deepEqual(await web.lines(word), [`user: ${word} 你好`, ...work]);
  assert.match((await web.itemsFrom(word))[4].output, /the notes/);
});

row('Streaming', async (t) => {
  const rest = gate();
  const word = model.script({ say: ['First words', rest, ' and the rest.'] });
  const live = await web.listen();
  t.after(live.close);
  await web.send(word);
  await until(() => live.some((event) => event.delta === 'First words'));
  await until(async () => (await web.snapshot()).status === 'running');
  rest.open();
  await session.turnOver(word);
  assert.deepEqual(await web.lines(word), [`user: ${word}`, 'assistant: First words and the rest.']);
});

row('Web messages, in order and in their own words', async () => {
  const hold = gate();
  const first = model.script({ say: [hold, 'Finally.'] });
  const texts = ['same text', 'same text', 'mail me@example.com about @notes.txt\n\n  "indented" 🙂'];
  await web.send(first);
  await until(() => model.asked(first).length);
  for (const text of texts) await web.send(text);
  hold.open();
  await session.turnOver(texts[2]);
  assert.deepEqual(
    (await web.lines(first)).map((line) => line.replace(/^assistant.*/s, 'reply')),
    [first, ...texts].flatMap((text) => [`user: ${text}`, 'reply']),
  );
  assert.deepEqual((await web.snapshot()).pending_inputs, []);
});

row('Token usage', () =>
  eventually(async () => {
    const used = (await web.snapshot()).usage_by_model[MODEL];
    assert.deepEqual(
      [used.input_tokens + used.cache_read_input_tokens, used.cache_read_input_tokens, used.output_tokens],
      ['input', 'cached', 'output'].map(
        (field) => CALL_USAGE[field] * model.requests.length + world.sideTokens(field, session),
      ),
    );
  }),
);

row('Size of the context window', () =>
  eventually(async () => assert.equal((await web.snapshot()).context_window, 1e6)),
);

async function answerBoth(by, answer) {
  for (const allowed of [true, false]) {
    const word = model.script(calls(append(`${by}-${allowed}`)));
    await web.send(word);
    const [card] = await web.awaitCards();
    await tui.sees('Yes, allow once');
    await answer(allowed, card);
    assert.deepEqual(settled(await session.turnOver(word)), [[allowed, by]]);
    assert.equal(world.runsOf(`${by}-${allowed}`), Number(allowed));
    await web.awaitCards(0);
  }
}

row('Approve and decline on the web', () =>
  answerBoth('web', (allowed, card) => web.answer(card, allowed ? 'accept' : 'decline')),
);

row('Approve and decline at the terminal', () =>
  answerBoth('terminal', (allowed) => tui.press(allowed ? '1' : 'Escape')),
);

row('Parallel calls run once each', async () => {
  const names = ['one', 'two', 'three'];
  const word = model.script(calls(...names.map(append)));
  await web.send(word);
  const cards = await web.awaitCards(3);
  await Promise.all(cards.map((card) => web.answer(card, card.content_preview.endsWith('two') ? 'decline' : 'accept')));
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
  assert.deepEqual(names.map(world.runsOf), [1, 0, 1]);
});

row('Stop', async () => {
  const word = model.script({ say: ['Half a reply', gate()] });
  await web.send(word);
  await tui.sees('Half a reply');
  await tui.type('my draft');
  await tui.sees('> my draft');
  await world.json(['interrupt', session.id]);
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  const stopped = ['assistant (interrupted): Half a reply', 'notice: interrupted'];
  assert.deepEqual(await web.lines(word), [`user: ${word}`, ...stopped]);

  await tui.type(' goes on');
  await tui.sees('> my draft goes on');
  await tui.press('C-u');
  await until(async () => !(await tui.screen()).includes('> my draft'));
});

row('Send now joins the turn, or waits and says so', async () => {
  const held = gate();
  const file_path = writeFile(join(world.workspace, 'step.txt'), 'a step\n');
  const word = model.script({ say: ['Reading', held], calls: [tool('read_file', { file_path })] });
  await web.send(word);
  await until(() => model.asked(word).length > 0);
  const { stderr } = await world.cli(['send', session.id, 'change of plan', '--now']);
  held.open();
  const isOwnTurn = !(await session.turnOver('change of plan')).some(({ type }) => type === 'tool_result');
  assert.equal(/waits for the turn to end/.test(stderr), isOwnTurn);
  assert.equal(isOwnTurn, !dialectOf({ version: session.qwen_version }).joinsTurn);
  assert.equal(model.asked('change of plan').length, 1);
});

row('Model error', async () => {
  const word = model.script({ status: 400, say: 'no such model' });
  assert.equal((await session.ask(word)).at(-1).outcome, 'failed');
  assert.deepEqual(await web.lines(word), [`user: ${word}`, 'error: model_error']);
  assert.match((await web.itemsFrom(word))[1].message, /no such model/);
});

row('Policy DENY of a call, a read and a result', async () => {
  const barred = writeFile(join(world.workspace, `${MARKS.deny}.txt`), 'barred by name');
  const leaky = writeFile(join(world.workspace, 'leaky.txt'), `barred by content ${MARKS.denyResult}`);
  const reads = [barred, leaky].map((file_path) => tool('read_file', { file_path }));
  const word = model.script(calls(...reads), calls(append(MARKS.deny)));
  await session.ask(word);
  assert.equal(world.runsOf(MARKS.deny), 0);
  assert.ok(model.told(word).includes(DENY_REASON));
  assert.doesNotMatch(JSON.stringify(model.asked(word).at(-1).messages), /barred by/);
});

row('Policy DENY of a typed prompt', async () => {
  await tui.submit(MARKS.denyPrompt);
  assert.equal((await session.turnOver(MARKS.denyPrompt)).at(-1).outcome, 'denied');
  assert.equal(model.asked(MARKS.denyPrompt).length, 0);
});

async function answerAsks(by, answer) {
  for (const allowed of [true, false]) {
    const name = `${MARKS.ask}-${by}-${allowed}`;
    const word = model.script(calls(append(name)));
    await web.send(word);
    const [card] = await web.awaitCards();
    assert.ok(card.message.includes(ASK_REASON));
    assert.equal(world.runsOf(name), 0);
    await answer(allowed, card, name);
    await session.turnOver(word);
    assert.equal(world.runsOf(name), Number(allowed));
    await web.awaitCards(0);
  }
}

row('Policy ASK, answered on the web', () =>
  answerAsks('web', (allowed, card) => web.answer(card, allowed ? 'accept' : 'decline')),
);

row('Policy ASK, answered at the terminal', () =>
  answerAsks('terminal', async (allowed, card, name) => {
    await until(() => session.journal('approval_asked').some(({ input }) => input.command?.endsWith(name)));
    await tui.sees(new RegExp(`${ASK_REASON}[^]*1\\. Yes`));
    await tui.press(allowed ? '1' : 'Escape');
  }),
);

row('/clear', async () => {
  await session.ask('/clear');
  await until(async () => (await web.lines()).includes('notice: chat_cleared'));
  await session.ask('after the clear');
  assert.deepEqual(await web.lines('after the clear'), [
    'user: after the clear',
    'assistant: You said: after the clear',
  ]);
  assert.doesNotMatch(JSON.stringify(model.requests.at(-1).messages), /same text/);
});

row('Quit and resume', async () => {
  await tui.submit('/quit');
  await until(() => session.peek().status === 'ended');
  await start(['--resume', session.id, '--yolo']);
  await session.ask('back again');
  assert.match(JSON.stringify(model.requests.at(-1).messages), /You said: after the clear/);
  assert.deepEqual((await web.lines('after the clear')).slice(2), [
    'user: back again',
    'assistant: You said: back again',
  ]);
});

row('Policy in yolo mode and in a sub-agent', async () => {
  const names = ['yolo', `yolo-${MARKS.deny}`, 'agent', `agent-${MARKS.deny}`];
  const prompt = model.script(...names.slice(2).map((name) => calls(append(name))));
  const agent = tool('agent', {
    description: 'errand',
    subagent_type: 'general-purpose',
    run_in_background: false,
    prompt,
  });
  await session.ask(model.script(calls(...names.slice(0, 2).map(append)), calls(agent)));
  assert.deepEqual(names.map(world.runsOf), [1, 0, 1, 0]);
  assert.ok(model.told(prompt).includes(DENY_REASON));
});
