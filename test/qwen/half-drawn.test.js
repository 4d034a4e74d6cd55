// tmux can capture qwen's screen halfway through a redraw.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Interrupter } from '../../src/qwen/interrupter.ts';
import { capturedLines } from '../captures/index.js';
import { advance, queued, START, stateAfter } from '../session/given.js';
import { feeding } from './feeding.js';

function screen(name) {
  const [title, ...lines] = capturedLines(`screens/${name}.txt`);
  return { title, lines };
}

function halfDrawn(name) {
  const { title, lines } = screen(name);
  const composerAt = lines.findIndex((line) => line.startsWith('─'));
  return { title, lines: lines.slice(0, composerAt) };
}

/** Shows the screens one after another, and then stays on the last. */
const showing =
  (...screens) =>
  async () =>
    screens.length > 1 ? screens.shift() : screens[0];

test('a Stop waits for the whole screen, and so keeps the draft', async () => {
  const state = stateAfter(START);
  const pressed = [];
  const tmux = {
    capture: showing(halfDrawn('draft'), halfDrawn('draft'), screen('draft')),
    async press(...keys) {
      pressed.push(keys);
      advance(state, [{ type: 'turn_end', outcome: 'interrupted' }]);
    },
  };
  await new Interrupter(state, tmux, {}).interrupt(() => {});
  assert.deepEqual(pressed, [['C-c', 'C-z']]);
});

for (const [name, screens, expected] of [
  ['is not handed to a shell mode that is half drawn', [halfDrawn('shell-mode'), screen('shell-mode')], []],
  ['is handed over when the layout stays unknown', [halfDrawn('idle')], ['hello']],
]) {
  test(`a message ${name}`, async (t) => {
    t.mock.timers.enable({ apis: ['Date'] });
    const state = { ...stateAfter(queued('a', 'hello')), ready: true };
    const { feeder, written } = feeding(state, showing(...screens));
    await feeder.feed();
    t.mock.timers.tick(2000);
    await feeder.feed();
    assert.deepEqual(written, expected);
  });
}

test('a dialog is reported at its second sighting', async () => {
  const { title, lines } = screen('idle');
  const banner = { title, lines: lines.slice(0, lines.findIndex((line) => line.includes('└─')) + 1) };
  const { feeder } = feeding(stateAfter(), showing(banner, screen('idle'), banner));
  const waits = [];
  for (let look = 0; look < 4; look++) waits.push(await feeder.feed().then(() => feeder.terminalWait !== null));
  assert.deepEqual(waits, [false, false, false, true]);
});
