import assert from 'node:assert/strict';
import { test } from 'node:test';
import { historyOf } from '../../src/omnigent/sessions/history.ts';
import { wireItemOf } from '../../src/omnigent/mirror/items.ts';

const said = (role, text, more) => ({ type: 'message', role, content: [{ type: 'input_text', text }], ...more });
const user = (text, more) => said('user', text, more);
const reply = (text, more) => said('assistant', text, more);
const summary = (text, last_item_id) => ({ type: 'compaction', summary: text, last_item_id });
const linesOf = (...items) => historyOf(items).entries.map(({ kind, text }) => `${kind}: ${text}`);

/** The item that omni-qwen itself stores for an event. */
function ours(event) {
  const { item_type, item_data, response_id } = wireItemOf({ seq: 1, ...event }, 'journal').data;
  return { type: item_type, response_id, ...item_data };
}

test('reasoning, notices, errors and unknown items are not history, but a hidden message is', () => {
  const noise = [
    ours({ type: 'reasoning', text: 'Hm.' }),
    ours({ type: 'turn_end', outcome: 'failed', error: 'No.' }),
    ours({ type: 'turn_end', outcome: 'interrupted' }),
    { type: 'new_kind', content: 7, output: null },
    reply(' '),
  ];
  assert.deepEqual(linesOf(user('a'), ...noise, user('skill', { is_meta: true })), ['user: a', 'user: skill']);
});

test('a prompt that was denied or never arrived does not reach the model later', () => {
  const prompt = (turn) => ours({ type: 'user_message', text: `prompt ${turn}`, turn });
  const denial = (phase, turn) =>
    ours({ type: 'policy_verdict', tool: 'edit', verdict: 'deny', by: 'policy', phase, turn });
  const lost = [
    user('lost', { response_id: 'r' }),
    { type: 'error', code: 'runner_failed_to_start', response_id: 'r' },
  ];
  const sentinel = reply('[Denied by policy: no]', { response_id: 'deny_1' });
  const call = ours({ type: 'tool_call', call_id: 'c', tool: 'edit', input: {}, turn: 1 });
  const items = [prompt(1), denial('tool_call', 1), call, prompt(2), denial('prompt', 2), ...lost, sentinel];
  assert.deepEqual(linesOf(...items), linesOf(prompt(1), call));
  assert.equal(linesOf(...items)[0], 'user: prompt 1');
});

test('history starts after the last /clear, and landmarks after a switch of chats', () => {
  const [clear, change] = ['clear', 'resume'].map((cause) => ours({ type: 'chat', cause }));
  assert.deepEqual(linesOf(user('a'), clear, summary('s'), clear, user('b')), ['user: b']);
  const call = { type: 'function_call', call_id: 'c1' };
  const items = [reply('a'), change, reply('b c'), call, reply('cut', { interrupted: true })];
  assert.deepEqual(historyOf(items).landmarks, ['bc', 'c1']);
});

test('the latest summary goes after the last item that it covers, and an empty one counts for nothing', () => {
  const [a, b] = [user('a', { id: '1' }), user('b', { id: '2' })];
  assert.deepEqual(linesOf(a, summary('old', '1'), b, summary('s', '1')), ['user: a', 'summary: s', 'user: b']);
  assert.deepEqual(linesOf(a, b, summary('s', 'unknown'), summary('', '2')), ['user: a', 'user: b', 'summary: s']);
});

test('attachments are named, shell commands told, and only answered slash commands kept', () => {
  const picture = { ...user(''), content: [{ type: 'input_image', filename: 'cat.png' }, { text: 'look' }] };
  assert.deepEqual(linesOf(picture), ['user: [Attached earlier, no longer available: cat.png]\n\nlook']);
  const shell = [
    { kind: 'input', input: 'pwd' },
    { kind: 'output', stdout: '/a' },
  ];
  assert.deepEqual(linesOf(...shell.map((item) => ({ type: 'terminal_command', ...item }))), [
    'user: I ran this shell command:\npwd',
    'user: It printed:\n/a',
  ]);
  const command = (text) => ours({ type: 'command', text, output: '' });
  assert.deepEqual(linesOf(command('/stats'), user('a'), reply('b'), command('/review it'), reply('c')), [
    'user: a',
    'assistant: b',
    'user: /review it',
    'assistant: c',
  ]);
});

test('arguments that are no JSON object are kept as text', () => {
  const { entries } = historyOf([{ type: 'function_call', call_id: 'c', name: 'apply_patch', arguments: '*** Begin' }]);
  assert.deepEqual(entries, [{ kind: 'call', id: 'c', tool: 'apply_patch', input: { input: '*** Begin' } }]);
});
