import assert from 'node:assert/strict';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { readLines } from '../../src/bridge/lines.ts';
import { scratchBridge } from './scratch.js';

const piece = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\r', '\u2028', '\0', '😀'));
const shortLine = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join('').replaceAll('\n', ''));
/** Characters of three bytes, to lie across the edge of a 64 KiB read. */
const longLine = fc.integer({ min: 21_840, max: 50_000 }).map((count) => '語'.repeat(count));
const line = fc.oneof({ arbitrary: shortLine, weight: 8 }, { arbitrary: longLine, weight: 1 });
const limit = fc.constantFrom(0, 8, 65_535, 65_538, Infinity);
const cuts = fc.array(fc.integer({ min: 0, max: 2 ** 20 }), { maxLength: 30, size: 'max' });

test('however the bytes are split, each whole line is read once, and a line over the limit is marked', (t) => {
  const path = join(scratchBridge(t).dir, 'growing');
  const property = fc.property(fc.array(line), line, cuts, limit, (lines, unfinished, cuts, limit) => {
    const bytes = Buffer.from([...lines, unfinished].join('\n'));
    const ends = [...cuts.map((cut) => cut % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
    const read = [];
    let offset = 0;
    writeFileSync(path, '');
    for (const [index, end] of ends.entries()) {
      appendFileSync(path, bytes.subarray(ends[index - 1] ?? 0, end));
      for (const found of readLines(path, offset, limit)) {
        read.push(found.text);
        offset = found.end;
      }
    }
    assert.deepEqual(
      read,
      lines.map((text) => (Buffer.byteLength(text) > limit ? undefined : text)),
    );
    assert.equal(offset, bytes.length - Buffer.byteLength(unfinished));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
