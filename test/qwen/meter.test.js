import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ledger } from '../../src/bridge/ledger.ts';
import { responseFile } from '../../src/qwen/inside/contract.ts';
import { metered } from '../../src/qwen/inside/responses.ts';
import { Meter } from '../../src/qwen/read/meter.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { writeFile } from '../support/files.js';

const recorded = (input_tokens) => ({
  type: 'usage',
  model: 'm',
  side: false,
  input_tokens,
  cached_tokens: 0,
  output_tokens: 0,
});
const LATER = Date.now() + 3_600_000;

function meterRig(t, patches = ['requests']) {
  const ledger = new Ledger(scratchBridge(t));
  const write = (name, content) => writeFile(join(ledger.bridge.qwenDir, name), content);
  write('setup.json', {});
  write('guard.json', { pid: 1, root: '/', patches });
  const counted = [];
  ledger.on('recorded', (events) => counted.push(...events.map(({ side, input_tokens }) => [side, input_tokens])));
  const respond = (id, prompt_tokens) => write(responseFile(LATER, prompt_tokens), { id, usage: { prompt_tokens } });
  return { meter: new Meter(ledger), respond, counted };
}

test('a response counts once, whether its record comes in time, late or never', (t) => {
  const { meter, respond, counted } = meterRig(t);
  for (const [id, tokens] of Object.entries({ never: 1, inTime: 20, late: 300 })) respond(id, tokens);
  meter.count(recorded(20), 'inTime', LATER, {});
  meter.countAll();
  meter.count(recorded(300), 'late', LATER, {});
  assert.deepEqual(counted, [
    [false, 20],
    [true, 1],
    [true, 300],
    [false, 0],
  ]);
});

test('a response that was journaled just before the daemon died does not count again', (t) => {
  const { meter, respond, counted } = meterRig(t);
  for (const time of ['first', 'again']) (respond(time, 5), meter.countAll());
  assert.deepEqual(counted, [[true, 5]]);
});

test("without the guard, qwen's own counts hold", (t) => {
  const { meter, counted } = meterRig(t, []);
  meter.count(recorded(20), 'id', LATER, {});
  assert.deepEqual(counted, [[false, 20]]);
});

test('the cost of a response is read wherever its bytes are cut, and qwen gets them all', async () => {
  const events = [
    { message: { id: 'ü', usage: { input_tokens: 5, output_tokens: 1 } } },
    { usage: { input_tokens: 0, output_tokens: 9 } },
  ];
  const whole = JSON.stringify({ id: 'ü', usage: { input_tokens: 5, output_tokens: 9 } }, null, 2);
  for (const text of [events.map((event) => `event: x\r\ndata: ${JSON.stringify(event)}\r\n\r\n`).join(''), whole]) {
    const costs = [];
    const bytes = ReadableStream.from([...Buffer.from(text)].map((byte) => Uint8Array.of(byte)));
    assert.equal(await metered(new Response(bytes), (cost) => costs.push(cost)).text(), text);
    assert.deepEqual(costs, [{ id: 'ü', model: undefined, usage: { input_tokens: 5, output_tokens: 9 } }]);
  }
});
