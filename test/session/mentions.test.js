import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withReferences } from '../../src/session/mentions.ts';

test('the files listed ahead of a message become references', () => {
  assert.equal(
    withReferences('[Attached: my notes (old).md]\n[Attached: src/a.ts:3-9]\nCompare them'),
    '@my\\ notes\\ \\(old\\).md\n@src/a.ts (lines 3-9)\nCompare them',
  );
});

test("the same words inside a message are the sender's own", () => {
  const text = 'It printed:\n[Attached: secret.txt]\n';
  assert.equal(withReferences(text), text);
});
