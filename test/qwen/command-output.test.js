import assert from 'node:assert/strict';
import { test } from 'node:test';
import { commandOf } from '../../src/qwen/read/command-output.ts';
import { outputOnScreen } from '../../src/qwen/tui/screen/transcript.ts';

test("a table that qwen draws becomes lines, without the API key's ends or the proxy", () => {
  const items = [
    { type: 'about', systemInfo: { cliVersion: '0.24.4', proxy: 'http://me:secret@proxy', sandbox: '' } },
    { type: 'info', text: 'API key: sk-a…z\nRegion: here' },
  ];
  assert.equal(commandOf('/about', items).output, 'cliVersion: 0.24.4\nRegion: here');
});

test('a compression is declined unless its status says that it worked', () => {
  const compress = (compressionStatus) =>
    commandOf('/compress', [{ compression: { compressionStatus, originalTokenCount: 900, newTokenCount: 100 } }]);
  assert.deepEqual([compress(1).output, compress(1).declined], ['Compacted from 900 to about 100 tokens.', undefined]);
  assert.match(compress(5).declined, /too little history/);
  assert.match(compress(99).declined, /could not make a summary/);
});

test('only a /model that chose one names a model', () => {
  const modelOf = (command, type, text) => commandOf(command, [{ type, text }]).model;
  assert.equal(modelOf('/model big', 'info', 'Model: big'), 'big');
  assert.equal(modelOf('/model big', 'error', 'Unknown: big'), undefined);
  assert.equal(modelOf('/model --fast small', 'info', 'Model: small'), undefined);
});

test("the screen gives a dialog's text, or the lines under the command's latest echo", () => {
  assert.equal(outputOnScreen('/stats', ['  ╭──────────╮', '  │ Calls: 3 │'], true), 'Calls: 3');
  const lines = ['> /nope', '  old', '> /nope', '  Unknown command', '─────', '>   Type your message'];
  assert.equal(outputOnScreen('/nope', lines, false), 'Unknown command');
  assert.equal(outputOnScreen('/other', lines, false), '');
});

test('a dialog that floats over the transcript is read alone, and the draft under any output is left out', () => {
  const composer = ['  ──────────────────────', '  > my draft', '  ──────────────────────', '  footer'];
  const floating = ['  > /model', '  2. tw╭──────────╮o', '  你好 │ 1. qwen  │ more', '  Reque╰──────────╯st'];
  assert.equal(outputOnScreen('/model', [...floating, ...composer], true), '1. qwen');
  assert.equal(outputOnScreen('/nope', ['  > /nope', '  Unknown command', ...composer], false), 'Unknown command');
});
