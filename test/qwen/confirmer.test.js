import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readLines } from '../../src/bridge/lines.ts';
import { Confirmer } from '../../src/qwen/confirmer.ts';
import { launchFiles } from '../../src/qwen/files.ts';
import { InputFile } from '../../src/qwen/input.ts';
import { settleApproval } from '../../src/session/approvals.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { advance, answered, asked, rows, stateAfter } from '../session/given.js';

function setUp(t, allowsFirst) {
  t.mock.timers.enable({ apis: ['Date'] });
  const { input } = launchFiles(scratchBridge(t));
  const state = stateAfter(asked('a'), asked('open'), asked('b'), answered('a', allowsFirst), answered('b', true));
  const written = () =>
    rows(
      [...readLines(input, 0)].map(({ text }) => JSON.parse(text)),
      'request_id',
      'allowed',
    );
  return { state, written, newConfirmer: () => new Confirmer(state, new InputFile(input)) };
}

test('an allowed call holds back the next answer until qwen settles it, also across a restart', (t) => {
  const { state, written, newConfirmer } = setUp(t, true);
  newConfirmer().confirm();
  const restarted = newConfirmer();
  t.mock.timers.tick(60_000);
  restarted.confirm();
  assert.deepEqual(written(), [['a', true]]);
  advance(state, [settleApproval(state.approvals[0], true)]);
  restarted.confirm();
  assert.deepEqual(written(), [
    ['a', true],
    ['b', true],
  ]);
});

test('a decline that qwen never acknowledges holds back the next answer only for a while', (t) => {
  const { written, newConfirmer } = setUp(t, false);
  const confirmer = newConfirmer();
  confirmer.confirm();
  const againInMs = confirmer.confirm();
  assert.deepEqual(written(), [['a', false]]);
  t.mock.timers.tick(againInMs);
  confirmer.confirm();
  assert.deepEqual(written(), [
    ['a', false],
    ['b', true],
  ]);
});
