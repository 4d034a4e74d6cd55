import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readJournal } from '../../src/bridge/journal.ts';
import { Ledger } from '../../src/bridge/ledger.ts';
import { launchFiles } from '../../src/qwen/launch-files.ts';
import { Reader } from '../../src/qwen/read/reader.ts';
import { NO_TOKENS } from '../../src/core/values.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { capturedLines, CLEARED_CHAT, FIRST_CHAT, hookPayloads, recordingOf } from '../captures/index.js';
import { rows } from '../core/given.js';
import { CURRENT } from './dialects.js';

const TURNS = [
  ['script-1001 @a.txt', 'hmm', 'reading', 'read_file ok', 'ok', 'completed'],
  ['script-1002', 'edit ok', 'Done.', 'completed'],
  ['script-1003', 'run_shell_command cancelled', 'interrupted'],
  ['script-1004', 'part (cut short)', 'interrupted'],
  ['script-1005', 'run_shell_command error', 'Done.', 'completed'],
  ['script-1006', 'failed', '400 scripted failure'],
  ['script-1007', 'todo_write error', 'Done.', 'completed'],
  ['script-1009', 'agent ok', 'Done.', 'completed'],
  ['script-1010', 'ask_user_question cancelled', 'interrupted'],
  ['after', 'You said: after', 'completed'],
  ['resumed', 'You said: resumed', 'completed'],
];

function gistOf(event) {
  if (event.type === 'tool_result') return `${event.tool} ${event.status}`;
  if (event.type === 'turn_end') return [event.outcome, event.error].filter(Boolean);
  if (!['user_message', 'reasoning', 'assistant_message'].includes(event.type)) return [];
  return event.interrupted ? `${event.text} (cut short)` : event.text;
}

/** The captured hooks and records as writes into `bridge`, in order. */
function writesInto(bridge) {
  const pathOf = (chatId) => join(bridge.dir, `${chatId}.jsonl`);
  const hooks = hookPayloads().map((payload, index) => ({
    at: Date.parse(payload.timestamp),
    path: join(bridge.qwenDir, `hook-7-${index}.json`),
    line: JSON.stringify({ ...payload, transcript_path: pathOf(payload.session_id) }),
  }));
  const records = [FIRST_CHAT, CLEARED_CHAT].flatMap((chatId) =>
    recordingOf(chatId).map((line) => ({
      at: Date.parse(JSON.parse(line).timestamp),
      path: pathOf(chatId),
      line,
    })),
  );
  return [...records, ...hooks].sort((a, b) => a.at - b.at);
}

function replay(t, { live = false, restarts = false }) {
  const bridge = scratchBridge(t);
  const writes = writesInto(bridge);
  t.mock.timers.enable({ apis: ['Date'], now: writes[0].at });
  let ledger = new Ledger(bridge);
  ledger.record([{ type: 'launch', runner_id: 'runner', chat_id: FIRST_CHAT, usage: NO_TOKENS }]);
  const deltas = [];
  const newReader = () => new Reader(ledger, (delta) => deltas.push(delta), CURRENT);
  let reader = newReader();
  const read = () => {
    if (restarts) {
      ledger = new Ledger(bridge);
      reader = newReader();
    }
    while (reader.read() === 0);
  };
  for (const { at, path, line } of writes) {
    t.mock.timers.setTime(at);
    appendFileSync(path, `${line}\n`);
    if (live) read();
  }
  // The stream's lines have no times, so it can only be replayed as a backlog.
  if (!live) writeFileSync(launchFiles(bridge).stream, `${capturedLines('session/stream.ndjson').join('\n')}\n`);
  read();
  return { state: ledger.state, deltas, events: [...readJournal(bridge.journal)].flatMap(({ events }) => events) };
}

for (const [name, options] of [
  ['as one backlog', {}],
  ['as it is written', { live: true }],
  ['by a new daemon after every write', { live: true, restarts: true }],
]) {
  test(`the captured session gives the same journal when it is read ${name}`, (t) => {
    const { events, state } = replay(t, options);
    const all = (wanted) => events.filter(({ type }) => type === wanted);
    const turns = all('turn_start').map(({ seq }) => events.filter(({ turn }) => turn === seq).flatMap(gistOf));
    assert.deepEqual(turns, TURNS);
    assert.deepEqual(rows(all('tool_call'), 'call_id'), rows(all('tool_result'), 'call_id'));
    assert.deepEqual(rows(all('chat'), 'cause', 'chat_id'), [
      ['start', FIRST_CHAT],
      ['clear', CLEARED_CHAT],
      ['resume', FIRST_CHAT],
    ]);
    assert.deepEqual(rows(all('command'), 'text'), [['/about'], ['/rename My title'], ['/compress'], ['/model']]);
    // 18 model calls of 1000 tokens in, 400 of them cached, and 50 out. A sub-agent made two, and /compress two.
    const fields = ['input_tokens', 'cached_tokens', 'output_tokens', 'context_tokens', 'context_window'];
    assert.deepEqual(rows([state.usage], ...fields), [[18_000, 7200, 900, 1050, 1_000_000]]);
    assert.equal(all('usage').filter(({ side }) => side).length, 4);
    assert.deepEqual([state.turn, state.model], [null, 'qwen3-coder-plus']);
  });
}

test('a backlog shows no delta and leaves no approval open', (t) => {
  const { events, state, deltas } = replay(t, {});
  const settled = events.filter(({ type }) => type === 'approval_settled');
  assert.deepEqual(rows(settled, 'tool', 'allowed').sort(), [
    ['agent', true],
    ['ask_user_question', false],
    ['edit', true],
    ['run_shell_command', false],
  ]);
  assert.deepEqual([state.approvals, deltas], [[], []]);
});
