import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readLines } from '../../src/bridge/lines.ts';
import { scratchBridge } from './scratch.js';

const textsOf = (...args) => [...readLines(...args)].map(({ text }) => text);

test('a growing file gives each line once, wherever a write ends', (t) => {
  const path = join(scratchBridge(t).dir, 'lines');
  const lines = ['你好😀', '', 'a\rb\u2028c'];
  assert.deepEqual(textsOf(path, 0), []);
  const seen = [];
  for (const byte of Buffer.from(`${lines.join('\n')}\nunfinished`)) {
    appendFileSync(path, Buffer.of(byte));
    seen.push(...readLines(path, seen.at(-1)?.end ?? 0));
  }
  assert.deepEqual(
    seen.map(({ text }) => text),
    lines,
  );
});

test('a long line is whole up to the limit, and beyond it costs only itself', (t) => {
  const path = join(scratchBridge(t).dir, 'lines');
  const long = '好'.repeat(100_000);
  writeFileSync(path, `a\n${long}\nb\n`);
  assert.deepEqual(textsOf(path, 0, 300_000), ['a', long, 'b']);
  for (const limit of [299_999, 10]) assert.deepEqual(textsOf(path, 0, limit), ['a', undefined, 'b']);
});
