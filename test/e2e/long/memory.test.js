// Runs: more on built-in.
import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { Ledger } from '../../../src/bridge/ledger.ts';
import { MAX_LINE_BYTES } from '../../../src/bridge/lines.ts';
import { Log } from '../../../src/daemon/log.ts';
import { scratchBridge } from '../../bridge/scratch.js';
import { ROOT } from '../../support/paths.js';

const HEAP_MIB = 64;
/** Buffers are outside of the heap, so the whole process is measured too. */
const RESIDENT_MIB = 300;

/** Runs `work`, which can use nothing of this file's, in a process with a small heap. Returns what it returns. */
async function inSmallHeap(work, bridge) {
  const program = `
    import { Bridge } from './src/bridge/bridge.ts';
    import { DeliveryCursor } from './src/bridge/cursor.ts';
    import { Ledger } from './src/bridge/ledger.ts';
    import { Forwarder } from './src/omnigent/mirror/forwarder.ts';
    import { Reader } from './src/qwen/read/reader.ts';
    import { CURRENT } from './test/qwen/dialects.js';
    const ledger = new Ledger(new Bridge(process.argv[1]));
    const result = await (${work})({ ledger, DeliveryCursor, Forwarder, Reader, CURRENT });
    console.log(JSON.stringify({ result, residentMiB: process.resourceUsage().maxRSS / 1024 }));`;
  const flags = [`--max-old-space-size=${HEAP_MIB}`, '--import=tsx', '--input-type=module'];
  const { stdout } = await execa(process.execPath, [...flags, '--eval', program, bridge.dir], { cwd: ROOT });
  const { result, residentMiB } = JSON.parse(stdout);
  assert.ok(residentMiB < RESIDENT_MIB, `the process grew to ${residentMiB} MiB`);
  return result;
}

const lineOf = (type, text) =>
  `${JSON.stringify({ type, timestamp: '2026-01-01T00:00:00Z', message: { parts: [{ text }] } })}\n`;

function startChat(bridge) {
  const recording = join(bridge.dir, 'chat.jsonl');
  new Ledger(bridge).record([{ type: 'chat', cause: 'start', chat_id: 'chat', recording, qwen_pid: 0 }], { at: 0 });
  return recording;
}

test('a line over the limit leaves a notice, and the next one is read', async (t) => {
  const bridge = scratchBridge(t);
  appendFileSync(startChat(bridge), lineOf('user', 'x'.repeat(MAX_LINE_BYTES)) + lineOf('user', 'next'));
  const told = await inSmallHeap(({ ledger, Reader, CURRENT }) => {
    const told = [];
    ledger.on('recorded', (events) => told.push(...events.flatMap(({ code, text }) => code ?? text ?? [])));
    const reader = new Reader(ledger, () => {}, CURRENT);
    while (reader.read() === 0);
    return told;
  }, bridge);
  assert.deepEqual(told, ['line_too_long', 'next']);
});

test('a recording of 500 MB is journaled in a small heap', async (t) => {
  const bridge = scratchBridge(t);
  const recording = startChat(bridge);
  const turn = Buffer.from(lineOf('user', 'go on') + lineOf('assistant', 'word '.repeat(20_000)));
  for (let count = 0; count < 5000; count++) appendFileSync(recording, turn);
  assert.ok(statSync(recording).size > 500e6);

  const result = await inSmallHeap(({ ledger, Reader, CURRENT }) => {
    let replies = 0;
    ledger.on('recorded', (events) => (replies += events.filter(({ type }) => type === 'assistant_message').length));
    const reader = new Reader(ledger, () => {}, CURRENT);
    while (reader.read() === 0);
    return { replies, offset: ledger.state.position.recording };
  }, bridge);
  assert.deepEqual(result, { replies: 5000, offset: statSync(recording).size });
});

test('a backlog of 100,000 events is replayed and delivered in order in a small heap', async (t) => {
  const bridge = scratchBridge(t);
  const ledger = new Ledger(bridge);
  // Together the texts are larger than the heap.
  const events = Array(10).fill({ type: 'user_message', origin: 'terminal', text: 'word '.repeat(200) });
  for (let count = 0; count < 10_000; count++) ledger.record(events);
  rmSync(join(bridge.dir, 'checkpoint.json'));

  const result = await inSmallHeap(async ({ ledger, DeliveryCursor, Forwarder }) => {
    let inOrder = 0;
    const postAll = (items) => {
      for (const { data } of items) if (data.source_id === `${ledger.id}:${inOrder + 1}`) inOrder++;
    };
    const forwarder = new Forwarder(ledger, new DeliveryCursor(ledger.bridge), { postAll }, () => {});
    while (await forwarder.step());
    return { inOrder, backlog: forwarder.backlog };
  }, bridge);
  assert.deepEqual(result, { inOrder: 100_000, backlog: 0 });
});

test('the log stays within two files of about 1 MiB, and keeps the newest line', (t) => {
  const bridge = scratchBridge(t);
  const log = new Log(bridge.log);
  for (let count = 1; count <= 500; count++) log.info(`${'.'.repeat(10_000)} line ${count}`);
  const names = readdirSync(bridge.dir).filter((name) => name.startsWith('daemon.log'));
  assert.deepEqual(names.sort(), ['daemon.log', 'daemon.log.1']);
  for (const name of names) assert.ok(statSync(join(bridge.dir, name)).size < 1.1 * 2 ** 20, name);
  assert.match(readFileSync(bridge.log, 'utf8').slice(-20), /line 500/);
});
