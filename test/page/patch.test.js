import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createPatch } from 'diff';
import fc from 'fast-check';
import { highlight } from '../../src/page/text/highlight.ts';
import { readPatch } from '../../src/page/text/patch.ts';
import { messageOfReview } from '../../src/page/text/review.ts';

function read(before, after) {
  const patch = createPatch('', before, after, '', '', { context: 3 }).replace(/^[^@]*/, '');
  const { stretches, piecesOf } = readPatch({ patch, before, after }, 'js', highlight);
  const lines = stretches.flatMap((stretch) => stretch.lines);
  const marked = lines.flatMap(piecesOf).filter(({ isChanged }) => isChanged);
  return { lines, piecesOf, marked: marked.map(({ text }) => text) };
}

test('the drawn lines add up to both versions, each under its number', () => {
  const line = fc.constantFrom(
    '',
    'a',
    'a b',
    '-- x',
    '++',
    '@@ -1 +1 @@',
    '\\ y',
    '/* <b>',
    '*/ &amp; "',
    '`😀',
    '汉字',
  );
  const file = fc.array(line, { maxLength: 40, size: 'max' });
  const textOf = (lines) => lines.map((one) => `${one}\n`).join('');
  fc.assert(
    fc.property(file, file, fc.nat(40), fc.nat(40), (before, more, at, count) => {
      const after = before.toSpliced(at, count, ...more.slice(0, count % 4));
      fc.pre(textOf(before) !== textOf(after));
      const { lines, piecesOf } = read(textOf(before), textOf(after));
      const drawn = (one) => piecesOf(one).reduce((all, { text }) => all + text, '');
      for (const [side, texts] of Object.entries({ before, after }))
        assert.deepEqual(
          lines.filter((one) => one[side]).map((one) => [one[side], drawn(one)]),
          texts.map((text, index) => [index + 1, text]),
        );
    }),
  );
});

test('changed words are marked, unless the whole line is another', () => {
  assert.deepEqual(read('let total = 1;\n', 'let sum = 1;\n').marked, ['total', 'sum']);
  assert.deepEqual(read('let a = f(1);\n', 'let other = 2;\nlet a = f(3);\n').marked, ['1', '3']);
  assert.deepEqual(read('import thing\n', 'quite unlike\n').marked, []);
});

test('a line within a comment that began far above is coloured as one', () => {
  const { lines, piecesOf } = read(`/*${'\n'.repeat(20)}let a\n*/\n`, `/*${'\n'.repeat(20)}const a\n*/\n`);
  assert.equal(piecesOf(lines.find(({ kind }) => kind === 'added'))[0].syntax, 'hljs-comment');
});

test('a carriage return shows only where it may be the change', () => {
  assert.deepEqual(read('a\r\nb c\r\nz', 'a\r\nb d\r\nz').marked, ['c', 'd']);
  assert.equal(read('a\r\nb\r\n', 'a\r\nc\r\n').lines[0].text, 'a');
  assert.deepEqual(read('a\r\n', 'a\n').marked, ['␍']);
});

test('quoted code makes qwen read no file', () => {
  const comment = { path: 'a.md', line: 3, isRemoved: true, quote: 'see @.env', text: 'Like @b.md\n' };
  assert.match(messageOfReview('', [comment]), /\n\na\.md, removed line 3:\n> see \\@\.env\nLike @b\.md$/);
});
