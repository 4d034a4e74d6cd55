import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { excerpt, isOlder, printable, shellQuote } from '../../src/base/text.ts';

test('printable shows control characters and keeps lines, tabs and any script', () => {
  assert.equal(printable('\x1b[2J\x9b\ra\r\n\t你好'), '\\x1b[2J\\x9b\\x0da\n\t你好');
});

test('an excerpt is one line, cut between characters', () => {
  for (const [text, expected] of [
    [' a\n\tb ', 'a b'],
    ['abcd', 'abcd'],
    ['abcde', 'abc…'],
    ['😀😀😀😀😀', '😀😀😀…'],
  ]) {
    assert.equal(excerpt(text, 4), expected);
  }
});

test('a shell reads a quoted word back unchanged', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a=/ \n\'"\\$*?~#;é') });
  const words = ['', ...fc.sample(word, { seed: 1, numRuns: 200 })];
  const echoed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellQuote).join(' ')}`], { encoding: 'utf8' });
  assert.deepEqual(echoed.split('\0').slice(0, -1), words);
});

test('versions compare by number, and one without a number passes', () => {
  for (const [version, minimum, older] of [
    ['3.1c', '3.2', true],
    ['3.2a', '3.2', false],
    ['3.10', '3.2', false],
    ['next-3.1', '3.2', true],
    ['0.9.9', '0.14.0', true],
    ['0.14.0', '0.14.0', false],
    ['master', '3.2', false],
  ])
    assert.equal(isOlder(version, minimum), older, version);
});
