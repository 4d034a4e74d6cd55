import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Interrupter } from '../../../src/qwen/tui/interrupter.ts';
import { handed, START, stateAfter } from '../../core/given.js';
import { busy, captured, halfDrawn, stage } from './stage.js';
import { CURRENT } from '../dialects.js';

const STOP = { type: 'interrupt', by: 'script' };
const PATIENCE_MS = 30;

/** A turn that is to be stopped, and that ends at the first key. */
function stopping(...screens) {
  const qwen = stage(stateAfter(START, STOP), ...screens);
  qwen.onPress = () => qwen.ledger.record([{ type: 'turn_end', outcome: 'interrupted' }]);
  return Object.assign(qwen, { interrupter: new Interrupter(qwen.state, qwen.tui, CURRENT, undefined, PATIENCE_MS) });
}

for (const [name, screens, keys] of [
  ['a draft that is drawn late', [halfDrawn('draft'), halfDrawn('draft'), busy(captured('draft'))], [['C-c', 'C-z']]],
  ["a status line of qwen's own words", [captured('chinese/busy')], [['C-c']]],
  ['a queued message and no title', [captured('chinese/queued')], [['C-c', 'C-z']]],
  ['an approval at 40×10', [captured('small/approval')], [['Escape']]],
  ['a qwen that one more Ctrl+C would quit', [busy(captured('armed-to-quit'))], []],
  ['a qwen that is idle already', [captured('draft')], []],
]) {
  test(`a Stop's keys for ${name}`, async () => {
    const qwen = stopping(...screens);
    for (let look = 0; look < 2; look++) await qwen.interrupter.pursue();
    assert.deepEqual(qwen.pressed, keys);
  });
}

for (const [pulse, screen, why] of [
  ['frozen', captured('busy'), /suspended/],
  ['editor', captured('busy'), /an editor is open/],
  ['resting', halfDrawn('busy'), /hides qwen's composer/],
]) {
  test(`a Stop presses nothing and fails with ${why}, and holds until it can`, async () => {
    const qwen = Object.assign(stopping(screen), { pulse });
    await qwen.interrupter.pursue();
    await assert.rejects(
      qwen.interrupter.interrupt(() => {}),
      { code: 'timeout', message: why },
    );
    assert.deepEqual(qwen.pressed, []);
    Object.assign(qwen, { pulse: 'resting', screens: [captured('busy')] });
    await qwen.interrupter.pursue();
    assert.deepEqual(qwen.pressed, [['C-c']]);
  });
}

/** A Stop that has met a frozen qwen, which now runs again, while another action has the keyboard. */
async function behindAnotherAction() {
  const qwen = Object.assign(stopping(captured('busy')), { pulse: 'frozen' });
  await qwen.interrupter.pursue();
  void qwen.tui.withKeyboard(() => new Promise(() => {}));
  void qwen.interrupter.pursue();
  return Object.assign(qwen, { pulse: 'resting' });
}

for (const [now, change, why] of [
  ['tmux hangs', { screens: [new Promise(() => {})] }, /tmux, which does not answer/],
  ['an editor is open', { pulse: 'editor' }, /an editor is open/],
  ['nothing is in the way', {}, /qwen, which has not reacted/],
]) {
  test(`a Stop that waits for the keyboard names no earlier obstacle when ${now}`, async () => {
    const { interrupter } = Object.assign(await behindAnotherAction(), change);
    await assert.rejects(
      interrupter.interrupt(() => {}),
      { code: 'timeout', message: why },
    );
  });
}

test('a Stop succeeds if the turn ends while the cause of its delay is looked for', async () => {
  const qwen = stopping(captured('busy'));
  qwen.tui.pulse = async () => (qwen.onPress(), 'resting');
  assert.equal(await qwen.interrupter.interrupt(() => {}), true);
});

test('a Stop fails while qwen may still read the message that it was handed', async () => {
  const { state, tui } = stage(stateAfter(...handed('a', 'hello')), captured('idle'));
  await assert.rejects(
    new Interrupter(state, tui, CURRENT, undefined, PATIENCE_MS).interrupt(assert.fail),
    /has not shown/,
  );
});
