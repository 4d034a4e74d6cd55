import assert from 'node:assert/strict';
import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { readJournal } from '../../src/bridge/journal.ts';
import { Ledger } from '../../src/bridge/ledger.ts';
import { Reader } from '../../src/qwen/read/reader.ts';
import { NO_TOKENS } from '../../src/core/values.ts';
import { endSession } from '../../src/core/turn/turns.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { capturedLines, CLEARED_CHAT, FIRST_CHAT, hookPayloads, recordingOf } from '../captures/index.js';
import { IS_RELEASE } from '../support/suite.js';
import { CURRENT } from './dialects.js';

const timeOf = (line) => Date.parse(JSON.parse(line).timestamp);
const HOOKS = hookPayloads().map((payload, index) => ({ at: Date.parse(payload.timestamp), payload, index }));
const RECORDS = [FIRST_CHAT, CLEARED_CHAT]
  .flatMap((chat) => recordingOf(chat).map((line) => ({ at: timeOf(line), chat, line })))
  .sort((a, b) => a.at - b.at);

/** The stream has no times, so each line is dated by the prompt's hook or the record that goes with it. */
function datedStream() {
  const prompts = HOOKS.filter(({ payload }) => payload.submitted_prompt);
  const replies = RECORDS.filter(({ line }) => /"type":"assistant"|qwen-code\.api_error/.test(line));
  const resultOf = (id) => RECORDS.findLast(({ line }) => line.includes(`"callId":"${id}"`));
  let at = 0;
  return capturedLines('session/stream.ndjson').map((streamed) => {
    const { type, event, message } = JSON.parse(streamed);
    const [block] = type === 'user' ? message.content : [];
    if (block) at = (block.type === 'text' ? prompts.shift() : resultOf(block.tool_use_id)).at - 1;
    if (event?.type === 'message_start') at = replies.shift().at;
    return { at: at || HOOKS[0].at - 1, streamed };
  });
}
const STREAM = datedStream();
const WRITES = HOOKS.length + RECORDS.length + STREAM.length;

const CASES = { seed: 1, numRuns: IS_RELEASE ? 400 : 25, endOnFailure: true };

/** Now and then a record is that many ms late, and holds up those behind it. */
const stalls = (min, max) => fc.oneof({ arbitrary: fc.constant(0), weight: 12 }, fc.integer({ min, max }));
const each = (arbitrary, length) => fc.array(arbitrary, { minLength: length, maxLength: length });
/** What the daemon does after each of qwen's writes. */
const reactions = each(
  fc.constantFrom('nothing', ...Array(10).fill('read'), ...Array(8).fill('nothing'), 'restart'),
  WRITES,
);

/** The journal of the captured session, when record number n reaches the disk `lags[n]` ms late. */
function journalOf(t, lags, reactions) {
  const bridge = scratchBridge(t);
  const pathOf = (chat) => join(bridge.dir, `${chat}.jsonl`);
  const stream = join(bridge.qwenDir, 'stream-1.ndjson');
  let latest = 0;
  const records = RECORDS.map((record, n) => ({ ...record, at: (latest = Math.max(latest, record.at + lags[n])) }));
  const writes = [...STREAM, ...records, ...HOOKS].sort((a, b) => a.at - b.at);
  let ledger = new Ledger(bridge);
  let reader = new Reader(ledger, () => {}, CURRENT);
  const read = () => {
    while (reader.read() === 0);
  };
  ledger.record([{ type: 'launch', runner_id: 'runner', chat_id: FIRST_CHAT, usage: NO_TOKENS }]);
  for (const [n, { at, chat, line, payload, index, streamed }] of writes.entries()) {
    t.mock.timers.setTime(at);
    if (line) appendFileSync(pathOf(chat), `${line}\n`);
    else if (streamed) {
      appendFileSync(stream, `${streamed}\n`);
      utimesSync(stream, new Date(at), new Date(at));
    } else {
      const hook = JSON.stringify({ ...payload, transcript_path: pathOf(payload.session_id) });
      appendFileSync(join(bridge.qwenDir, `hook-7-${index}.json`), hook);
    }
    if (reactions[n] === 'restart') reader = new Reader((ledger = new Ledger(bridge)), () => {}, CURRENT);
    if (reactions[n] !== 'nothing') read();
  }
  read();
  assert.deepEqual(reader.held, []);
  ledger.record(endSession(ledger.state, 'quit', ''));
  return [...readJournal(bridge.journal)].flatMap(({ events }) => events);
}

const TOLD = /^(turn_start|turn_end|user_message|assistant_message|reasoning|tool_call|tool_result|usage|compaction)$/;
const storyOf = (events) =>
  events
    .filter(({ type }) => TOLD.test(type))
    .map(({ type, text, call_id, status, outcome, input_tokens, interrupted }) =>
      [type, text, call_id, status, outcome, input_tokens, interrupted].join(' '),
    );

function assertSameStory(t, lag) {
  t.mock.timers.enable({ apis: ['Date'] });
  const expected = storyOf(journalOf(t, Array(RECORDS.length).fill(0), Array(WRITES).fill('nothing')));
  assert.equal(expected.filter((line) => line.startsWith('turn_end')).length, 11);
  const property = fc.property(each(lag, RECORDS.length), reactions, (lags, reactions) => {
    assert.deepEqual(storyOf(journalOf(t, lags, reactions)), expected);
  });
  fc.assert(property, CASES);
}

test('the turns are the same for any lag that an idle machine shows, any moments of reading and any restarts', (t) =>
  assertSameStory(t, fc.nat(220)));

test('the turns are the same when the recording stalls for seconds', (t) => assertSameStory(t, stalls(1000, 8000)));

test('for any interleaving at all, turns do not overlap and each call has one result', (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const property = fc.property(each(stalls(0, 30_000), RECORDS.length), reactions, (lags, reactions) => {
    const events = journalOf(t, lags, reactions);
    const edges = events.map(({ type }) => ({ turn_start: '(', turn_end: ')' })[type] ?? '').join('');
    assert.match(edges, /^(\(\))+$/);
    const idsOf = (wanted) => events.filter(({ type }) => type === wanted).map(({ call_id }) => call_id);
    assert.deepEqual(idsOf('tool_result').sort(), idsOf('tool_call').sort());
  });
  fc.assert(property, CASES);
});
