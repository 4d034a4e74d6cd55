import assert from 'node:assert/strict';
import { test } from 'node:test';
import { unreadFiles } from '../../src/qwen/read/unread-files.ts';

const noticesOf = (...contents) =>
  unreadFiles(contents.flatMap((text) => [{ text: '\nContent from /tmp/omni-qwen-1/0123abcd-1-a.x:\n' }, { text }]));

test("each of qwen's stand-ins for a file becomes a notice with the cause", () => {
  for (const [standIn, cause] of [
    ['[Unsupported video file: "a.x". This model does not support video input.]', /takes no video input/],
    [
      '[Cannot extract text from PDF: "a.x". pdftotext produced no text output.]',
      /^a.x: pdftotext produced no text output.$/,
    ],
    ['PDF "a.x" has 40 pages, which is too many to read at once.', /too long/],
    ['Cannot display content of binary file: a.x', /no binary file/],
    ['Error reading file a.x: Large non-UTF-8 text files are not supported', /^a.x: Large non-UTF-8/],
    ['File size exceeds the 10MB limit.', /10MB/],
  ]) {
    const [{ title, text }] = noticesOf(standIn);
    assert.equal(title, 'The model did not get a.x');
    assert.match(text, cause);
  }
});

test('a picture, a text, and a log that tells of an error get none', () => {
  assert.deepEqual(noticesOf(undefined, 'alpha\n', 'Failed to read b: gone\nRetrying\n'), []);
});
