import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { NOTICE_CODES } from '../../../src/wire/items.ts';
import { CUT, startRawModel } from '../../support/raw-model.js';
import { RELEASE_ONLY } from '../../support/suite.js';
import { gate, until } from '../../support/wait.js';
import { createWorld } from '../../support/world.js';

let model, world, session;

/** One session for a group of tests. Side calls are off, since the model answers requests in their order. */
function withSession(selectedType, envFor) {
  before(async () => {
    model = await startRawModel();
    const quiet = { ui: { enableFollowupSuggestions: false }, memory: { enableManagedAutoMemory: false } };
    world = await createWorld({ env: envFor(model.url), settings: { ...quiet, security: { auth: { selectedType } } } });
    session = await world.start(['--yolo']);
  });
  after(() => (model.close(), world.close()));
}

/** What the web shows after `prompt`, once its turn has completed. */
async function shownAfter(prompt, ...replies) {
  model.answer(...replies);
  assert.equal((await session.ask(prompt)).at(-1).outcome, 'completed');
  return (await session.web.lines(prompt)).slice(1);
}

const appending = (file) => JSON.stringify({ command: `echo x >> ${file}`, is_background: false });
const CALLED = ['call: run_shell_command', 'result'];

describe("with OpenAI's protocol", () => {
  withSession('openai', (url) => ({ OPENAI_BASE_URL: url }));
  const USAGE = { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 };
  const chunk = (delta, finish_reason) => ({ id: 'reply', choices: [{ index: 0, delta, finish_reason }] });
  const says = (content, finish = 'stop') => [chunk({ content }), { ...chunk({}, finish), usage: USAGE }];
  const runs = (file) => [
    chunk({
      tool_calls: [{ index: 0, id: 'call_0', function: { name: 'run_shell_command', arguments: appending(file) } }],
    }),
    chunk({}, 'tool_calls'),
  ];

  test('a reply that runs out of tokens is one reply, without the attempt that qwen discards', async () => {
    const cutOff = () => says('Part one, and ', 'length');
    model.answer(cutOff(), cutOff(), says('part two.'));
    const { text } = await world.json(['send', session.id, 'at length', '--wait']);
    assert.equal(text, 'Part one, and part two.');
    await session.turnOver('at length');
    assert.deepEqual(await session.web.lines('at length'), ['user: at length', `assistant: ${text}`]);
  });

  test('a stream that is cut, and continued by qwen, is one reply', async () => {
    const broken = [chunk({ content: 'Before the cut, ' }), () => session.tui.sees('Before the cut'), CUT];
    assert.deepEqual(await shownAfter('cut it', broken, says('and after.')), ['assistant: Before the cut, and after.']);
  });

  test('a reply without usage is whole, and adds no tokens', async () => {
    const { input_tokens } = session.peek().usage;
    const reply = [chunk({ content: 'For free.' }), chunk({}, 'stop')];
    assert.deepEqual(await shownAfter('no usage', reply), ['assistant: For free.']);
    assert.equal(session.peek().usage.input_tokens, input_tokens);
  });

  test('calls that all have the same id each get their own result', async () => {
    const shown = await shownAfter('same ids', runs('first'), runs('second'), says('Both ran.'));
    assert.deepEqual(shown, [...CALLED, ...CALLED, 'assistant: Both ran.']);
    const ids = (await session.web.itemsFrom('same ids')).flatMap(({ call_id }) => call_id ?? []);
    assert.deepEqual([ids[0] === ids[1], ids[1] === ids[2], ids[2] === ids[3]], [true, false, true]);
    assert.deepEqual([world.runsOf('first'), world.runsOf('second')], [1, 1]);
  });

  test('a 429 that qwen retries needs nobody, and a Stop leaves its cause', async () => {
    model.answer(...Array(100).fill(429));
    await session.web.send('too many');
    const { status, is_retrying, blocked_on } = await until(async () => {
      const snapshot = await session.web.snapshot();
      return session.peek().waiting_on && snapshot.blocked_on !== null && snapshot;
    });
    assert.deepEqual([status, session.peek().status], ['running', 'running']);
    if (blocked_on) assert.deepEqual([/429/.test(blocked_on), is_retrying], [true, true]);
    await session.web.post('interrupt');
    await until(async () => (await session.web.lines('too many')).includes('notice: model_call_failing'));
    assert.match(session.journal('notice').findLast(({ code }) => code === 'model_call_failing').text, /429/);
  });
});

describe("with Anthropic's protocol", RELEASE_ONLY, () => {
  withSession('anthropic', (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'key',
    ANTHROPIC_MODEL: 'claude-sonnet-4-5',
  }));
  const usage = { input_tokens: 600, cache_read_input_tokens: 400, cache_creation_input_tokens: 0, output_tokens: 1 };
  const START = { type: 'message_start', message: { id: 'reply', role: 'assistant', content: [], usage } };
  const block = (index, content_block, delta) => [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
  const text = (text) => block(0, { type: 'text', text: '' }, { type: 'text_delta', text });
  const end = (stop_reason) => [
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 50 } },
    { type: 'message_stop' },
  ];

  test('a turn with a call is mirrored, with its tokens', async () => {
    const use = { type: 'tool_use', id: 'toolu_1', name: 'run_shell_command', input: {} };
    const call = block(1, use, { type: 'input_json_delta', partial_json: appending('ran') });
    const replies = [
      [START, ...text('Running.'), ...call, ...end('tool_use')],
      [START, ...text('It ran.'), ...end('end_turn')],
    ];
    assert.deepEqual(await shownAfter('run it', ...replies), ['assistant: Running.', ...CALLED, 'assistant: It ran.']);
    const { input_tokens, cached_tokens, output_tokens } = session.peek().usage;
    assert.deepEqual([input_tokens, cached_tokens, output_tokens], [2000, 800, 100]);
  });

  test('a stopped reply is marked so, and the notices of waiting messages follow it', async () => {
    // qwen's client reads an event only once more bytes follow it.
    model.answer([START, ...text('Half of it').slice(0, 2), { type: 'ping' }, gate]);
    await session.web.send('stop it');
    await session.tui.sees('Half of it');
    for (const words of ['one', 'two']) await session.web.send(words);
    await session.web.post('interrupt');
    await session.turnOver('stop it');
    const shown = (await session.web.lines('stop it')).filter((line) => line !== 'notice: interrupted');
    assert.deepEqual(shown.slice(1), [
      'assistant (interrupted): Half of it',
      ...Array(2).fill(`notice: ${NOTICE_CODES.messageWithdrawn}`),
    ]);
  });
});
