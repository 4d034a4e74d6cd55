import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { readScreen } from '../../../src/qwen/tui/screen/screen.ts';
import { captured } from './stage.js';

function read(name, transcript = []) {
  const { title, lines } = captured(name);
  return readScreen({ title, lines: [...transcript, ...lines] });
}

const IDLE = { kind: 'composer', busy: false, hasDraft: false, hasQueued: false, isVim: false, armedToQuit: false };
const BUSY = { ...IDLE, busy: true };
const SHELL = { kind: 'shell', busy: false };
const APPROVAL = { kind: 'approval' };

const SCREENS = {
  idle: { ...IDLE, approvalMode: 'default' },
  draft: { ...IDLE, hasDraft: true },
  'draft-at-start': { ...IDLE, hasDraft: true, draft: 'run the tests' },
  suggestion: IDLE,
  'suggestion-unfocused': IDLE,
  'draft-unfocused': { ...IDLE, hasDraft: true, draft: 'run the tests' },
  'armed-to-quit': { ...IDLE, armedToQuit: true },
  'shell-mode': SHELL,
  busy: BUSY,
  'busy-long-phrase': BUSY,
  'older/0.15.10-busy-long-phrase': BUSY,
  approval: APPROVAL,
  form: APPROVAL,
  'agent-approval': APPROVAL,
  'reader/idle': IDLE,
  'reader/draft': { ...IDLE, hasDraft: true, draft: 'my draft' },
  'reader/suggestion': IDLE,
  'reader/shell-mode': SHELL,
  'reader/auto': { ...IDLE, approvalMode: 'auto' },
  'reader/dialog': { kind: 'dialog' },
  'reader/form': APPROVAL,
  'reader/busy': BUSY,
  'reader/approval': APPROVAL,
  'reader/agent': APPROVAL,
  'chinese/idle': IDLE,
  'chinese/busy': BUSY,
  'chinese/queued': { ...BUSY, hasQueued: true, queuedCount: 1 },
  'chinese/armed': { ...IDLE, armedToQuit: true },
  'chinese/vim': { ...IDLE, isVim: true },
  'chinese/vim-shell': SHELL,
  'chinese/shell-mode': SHELL,
  'chinese/approval': APPROVAL,
  'main/idle': { ...IDLE, approvalMode: 'default' },
  'main/draft': { ...IDLE, hasDraft: true, draft: 'my draft' },
  'main/suggestion': IDLE,
  'main/yolo': { ...IDLE, approvalMode: 'yolo' },
  'main/shell-mode': SHELL,
  'main/busy': BUSY,
  'main/approval': APPROVAL,
  'main/dialog': { kind: 'dialog' },
  'small/idle': { ...IDLE, approvalMode: 'default' },
  'small/busy': BUSY,
  'small/queued': { ...BUSY, hasQueued: true },
  'small/armed': { ...IDLE, armedToQuit: true },
  'small/approval': APPROVAL,
  'small/agent': APPROVAL,
  'small/form': APPROVAL,
  'small/dialog': { kind: 'dialog' },
};
for (const version of ['0.21.2', '0.15.10', '0.12.0']) {
  const screens = { idle: IDLE, busy: BUSY, 'shell-mode': SHELL, approval: APPROVAL };
  if (version !== '0.12.0') Object.assign(screens, { 'reader-idle': IDLE, 'reader-shell-mode': SHELL });
  for (const [name, expected] of Object.entries(screens)) SCREENS[`older/${version}-${name}`] = expected;
}

for (const [name, expected] of Object.entries(SCREENS)) {
  test(`the ${name} screen is recognised, with and without its title`, () => {
    for (const screen of [read(name), readScreen({ ...captured(name), title: '' })])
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
  const kindOf = (...lines) => readScreen({ title: '', lines }).kind;
  assert.equal(kindOf('  ╭──╮', '  │ Trust? │', '  ╰──╯'), 'dialog');
  for (const lines of [[], ['────', 'A title in an editor', '────'], ['────', 'Schelpmodus   Typ je bericht']])
    assert.equal(kindOf(...lines), 'unknown');
});

test("a screen reader's modes and the warning before a quit are known in each of qwen's languages", async () => {
  const locales = new URL('../../../node_modules/@qwen-code/qwen-code/locales/', import.meta.url);
  for (const file of readdirSync(locales)) {
    const { default: words } = await import(new URL(file, locales));
    const shown = (...lines) => readScreen({ title: '', lines });
    const kinds = ['Shell mode', 'YOLO mode', 'Auto mode', 'Accepting edits'].map(
      (mode) => shown('────', `${words[mode]}   hint`).kind,
    );
    assert.deepEqual(kinds, ['shell', 'composer', 'composer', 'composer'], file);
    assert.ok(shown('────', '>   hint', '────', `  ${words['Press Ctrl+C again to exit.']}`).armedToQuit, file);
  }
});

test("a sub-agent's dialog that is only text above the composer is none", () => {
  assert.equal(read('idle', captured('agent-approval').lines).kind, 'composer');
});
