import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readAgentDialog, readScreen } from '../../src/qwen/screen.ts';
import { capturedLines } from '../captures/index.js';

function read(name, transcript = []) {
  const [title, ...lines] = capturedLines(`screens/${name}.txt`);
  return readScreen({ title, lines: [...transcript, ...lines] });
}

for (const [name, expected] of [
  ['idle', { focus: 'composer', busy: false, hasDraft: false, armedToQuit: false }],
  ['draft', { focus: 'composer', hasDraft: true }],
  ['armed-to-quit', { focus: 'composer', armedToQuit: true }],
  ['shell-mode', { focus: 'shell', busy: false }],
  ['busy', { focus: 'composer', busy: true, hasDraft: false, armedToQuit: false }],
  ['approval', { busy: true, hasDraft: false }],
]) {
  test(`the ${name} screen is recognised`, () => {
    const screen = read(name);
    for (const [field, value] of Object.entries(expected)) assert.equal(screen[field], value, field);
  });
}

test('words in the transcript are not taken for the composer or its footer', () => {
  assert.deepEqual(
    read('idle', ['  ────', '  ! shell mode enabled', '  ────', '  Press Ctrl+C', '  ╰──╯']),
    read('idle'),
  );
});

test('without a composer, a box at the bottom is a dialog and anything else is unknown', () => {
  assert.equal(readScreen({ title: '', lines: ['  ╭──╮', '  │ Trust? │', '  ╰──╯'] }).focus, 'dialog');
  assert.equal(readScreen({ title: '', lines: [] }).focus, 'unknown');
});

test("a sub-agent's dialog gives its command and keys, unless it is only text above the composer", () => {
  const lines = capturedLines('screens/agent-approval.txt');
  assert.deepEqual(readAgentDialog(lines), { body: 'echo x >> left', yes: '1', no: '3' });
  assert.equal(readAgentDialog([...lines, ...capturedLines('screens/idle.txt')]), undefined);
  assert.equal(readAgentDialog(capturedLines('screens/approval.txt')), undefined);
});
