import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Watchdog } from '../../../src/qwen/tui/watchdog.ts';
import { CALL, START, stateAfter } from '../../core/given.js';
import { captured, forSeconds, halfDrawn, stage } from './stage.js';
import { CURRENT } from '../dialects.js';

function watching(t, screen, ...events) {
  t.mock.timers.enable({ apis: ['Date'] });
  const qwen = stage(stateAfter(START, ...events), screen);
  const watchdog = new Watchdog(qwen.ledger, qwen.tui, CURRENT);
  return Object.assign(qwen, { watchdog, run: (seconds) => forSeconds(t, seconds, () => watchdog.check()) });
}

test('an idle screen ends a turn only by the time in which qwen rests', async (t) => {
  const qwen = watching(t, captured('idle'));
  for (qwen.pulse of ['working', 'frozen', 'editor']) await qwen.run(60);
  qwen.pulse = 'resting';
  t.mock.timers.tick(3_600_000);
  await qwen.run(9);
  assert.deepEqual(qwen.recorded, []);
  await qwen.run(6);
  assert.equal(qwen.state.lastTurn.outcome, 'interrupted');
});

test('an unknown screen is taken neither for the end of a turn nor for an approval', async (t) => {
  const qwen = watching(t, halfDrawn('idle'), CALL);
  await qwen.run(60);
  assert.deepEqual([qwen.recorded, qwen.watchdog.terminalWait], [[], null]);
  qwen.screens = [captured('approval')];
  await qwen.run(10);
  assert.match(qwen.watchdog.terminalWait, /an approval/);
});
