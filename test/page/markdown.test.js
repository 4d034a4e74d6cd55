import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { htmlOf } from '../../src/page/text/markdown/html.ts';
import { LITERAL_WORDS } from '../support/replies.js';

const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' };
const textIn = (html) =>
  html
    .replaceAll(/<li style="list-style-type:'(.*?)'">/g, '$1')
    .replaceAll(/<[^>]*>/g, '')
    .replaceAll(/&\w+;/g, (entity) => ENTITIES[entity]);
const shown = (text) => textIn(htmlOf(text)).trim();
const squeezed = (text) => text.replaceAll(/\s/g, '');
const cellsOf = (text) => [...htmlOf(text).matchAll(/<t[dh]>(.*)<\/t[dh]>/g)].map(([, cell]) => textIn(cell));

function drawingsIn(text) {
  const asked = [];
  htmlOf(text, { draw: (kind, source) => (asked.push(`${kind}: ${source.trim()}`), '') });
  return asked;
}

const word = fc.constantFrom(...LITERAL_WORDS);
const marked = fc
  .tuple(fc.constantFrom('**', '*', '_', '~~', '`'), fc.constantFrom('plain', 'two words', '数据库'))
  .map(([mark, text]) => ({ written: mark + text + mark, text }));
const piece = fc.oneof(
  word.map((text) => ({ written: text, text })),
  word.map((text) => ({ written: `\`${text}\``, text })),
  marked,
);
const line = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => ({
  written: pieces.map(({ written }) => written).join(' '),
  text: pieces.map(({ text }) => text).join(' '),
}));
const FRAMES = [(text) => text, (text) => `- ${text}`, (text) => `> ${text}`, (text) => `## ${text}`];

test('paths, names, patterns and prices keep each character, beside any markup and in any block', () => {
  const block = fc.tuple(
    line,
    fc.constantFrom(...FRAMES, (text) => `\n| ${text} |\n|---|\n`),
  );
  fc.assert(
    fc.property(fc.array(block, { minLength: 1, maxLength: 4 }), (blocks) => {
      const reply = blocks.map(([{ written }, frame]) => frame(`a ${written}`)).join('\n');
      assert.equal(squeezed(shown(reply)), squeezed(blocks.map(([{ text }]) => `a${text}`).join('')));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test('of any text, only the signs of markup can go, and nothing becomes HTML', () => {
  const signs = [...'\\$&;<=!.:/%^{}"\n\n   *_`~|#>-[]', 'a', '7', '中', 'amp', '<b>', '\n|a|b|\n|-|-|\n', '$$', '\\['];
  const rest = (text) => text.replaceAll(/\\+(?=[$|])/g, '').replaceAll(/[\s*_`~|#>:-]/g, '');
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...signs), { maxLength: 40, size: 'max' }), (parts) => {
      const text = parts.join('');
      fc.pre(!/```|~~~/.test(text));
      const html = htmlOf(text).replaceAll(/<button.*?<\/button>/g, '');
      assert.doesNotMatch(html, /<b>|\0/);
      assert.equal(rest(textIn(html)).replaceAll('\\', ''), rest(text).replaceAll('\\', ''));
      assert.ok(textIn(html).split('\\').length >= rest(text).split('\\').length);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('lines that standard Markdown swallows or renumbers stay', () => {
  for (const text of [
    '[1]: https://example.com/a',
    'Title\n=====',
    '3. a\n7. b',
    '1) a',
    '+ added',
    'handlers[name](event)',
    '`a\nb`',
    '*a\nb*',
  ])
    assert.equal(squeezed(shown(text)), squeezed(text));
  assert.equal(shown('## Use C #'), 'Use C #');
});

test('a pipe in code or in a formula ends no cell, and a cell beyond the head is kept', () => {
  const table = '| `a|b` | c |\n|---|---|\n| `x || y` | $|z|$ |\n| 1 \\| 2 | `3 \\| 4` |\n| $5 | $10 | extra |';
  assert.deepEqual(cellsOf(table), ['a|b', 'c', 'x || y', '$|z|$', '1 | 2', '3 | 4', '$5', '$10 | extra']);
  assert.match(shown('```\n`a|b`\n```'), /`a\|b`$/);
});

test('bold is bold beside Chinese punctuation, a path or a part of a word', () => {
  for (const text of [
    '**注意：**这是',
    '这是**“重点”**内容',
    '**完成。**Next',
    '**a**/b',
    '**src/**',
    '**P**ost',
    '**`x`**的',
  ])
    assert.match(htmlOf(text), /^[^*]*<strong>[^*]*$/, text);
  assert.equal(htmlOf('***a*** _b_, *c*.'), '<p><em><strong>a</strong></em> <em>b</em>, <em>c</em>.</p>\n');
});

test('formulas are found in each of their forms, and prices and variables are none', () => {
  assert.deepEqual(drawingsIn('$a*b*c$, ($2^n$), 设$x$为 \\(O(n)\\) $$e=mc^2$$'), [
    ...['formula: a*b*c', 'formula: 2^n', 'formula: x', 'formula: O(n)', 'display_formula: e=mc^2'],
  ]);
  for (const block of ['So:\n$$\na\n- b\n$$', '\\[\na\n- b\n\\]', '```math\na\n- b\n```', '1. $$\n   a\n   - b\n   $$'])
    assert.deepEqual(drawingsIn(block), ['display_formula: a\n- b'], block);
  for (const text of [
    '$5 and $10',
    '$5-$10',
    '价格$5，即5$',
    '`$x$`',
    '\\$x\\$',
    '$$\nx^2',
    '$x',
    '$$ and $$',
    ...LITERAL_WORDS,
  ])
    assert.deepEqual(drawingsIn(text), [], text);
});

test('a diagram is drawn only once its fence is closed', () => {
  const whole = '```mermaid\ngraph TD\nA-->B\n```';
  for (let end = 0; end < whole.length; end++) assert.deepEqual(drawingsIn(whole.slice(0, end)), [], String(end));
  assert.deepEqual(drawingsIn(whole), ['diagram: graph TD\nA-->B']);
});
