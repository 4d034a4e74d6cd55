import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readLines } from '../../src/bridge/lines.ts';
import { Confirmer } from '../../src/qwen/input/confirmer.ts';
import { launchFiles } from '../../src/qwen/launch-files.ts';
import { InputFile } from '../../src/qwen/input/input-file.ts';
import { settleApproval } from '../../src/core/consent/approvals.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { advance, answered, asked, rows, stateAfter } from '../core/given.js';
import { forSeconds } from './tui/stage.js';
import { CURRENT } from './dialects.js';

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
  const qwen = { pulse: async () => 'resting' };
  return { state, written, qwen, newConfirmer: () => new Confirmer(state, new InputFile({ input }), qwen, CURRENT) };
}

test('an allowed call holds back the next answer until qwen settles it, also across a restart', async (t) => {
  const { state, written, newConfirmer } = setUp(t, true);
  await newConfirmer().confirm();
  const restarted = newConfirmer();
  t.mock.timers.tick(60_000);
  await restarted.confirm();
  assert.deepEqual(written(), [['a', true]]);
  advance(state, [settleApproval(state, state.approvals[0], true)]);
  await restarted.confirm();
  assert.deepEqual(written(), [
    ['a', true],
    ['b', true],
  ]);
});

test('a decline that qwen never acknowledges holds back the next answer until qwen has had time to read it', async (t) => {
  const { written, qwen, newConfirmer } = setUp(t, false);
  const confirmer = newConfirmer();
  qwen.pulse = async () => 'frozen';
  await forSeconds(t, 60, () => confirmer.confirm());
  assert.deepEqual(written(), [['a', false]]);
  qwen.pulse = async () => 'resting';
  await forSeconds(t, 5, () => confirmer.confirm());
  assert.deepEqual(written(), [
    ['a', false],
    ['b', true],
  ]);
});
