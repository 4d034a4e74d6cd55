import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { Feeder } from '../../../src/qwen/input/feeder.ts';
import { advance, queued, stateAfter } from '../../core/given.js';
import { captured, forSeconds, halfDrawn, stage } from './stage.js';

const started = (qwen_pid) => ({ type: 'chat', cause: 'start', chat_id: 'chat', recording: 'chat.jsonl', qwen_pid });

/** A ready session with the message "hello" in its queue. */
function feeding(t, ...screens) {
  t.mock.timers.enable({ apis: ['Date'], now: 1000 });
  const qwen = stage(stateAfter(started(process.pid), queued('a', 'hello')), ...screens);
  const lines = new Map();
  const submit = (inputs) => inputs.forEach(({ submitted, text }) => lines.set(submitted.seq, text));
  const input = { submit, announce() {}, takeReturned() {}, nudge: () => (qwen.isNudged = true) };
  const feeder = new Feeder(qwen.ledger, qwen.tui, input);
  return Object.assign(qwen, {
    feeder,
    written: () => [...lines.values()],
    withdrawn: () => qwen.recorded.filter(({ type }) => type === 'input_withdrawn').map(({ reason }) => reason),
    run: (seconds) => forSeconds(t, seconds, () => feeder.feed()),
  });
}

for (const [name, screen, why] of [
  ['a half-drawn screen', halfDrawn('busy'), /hides qwen's composer/],
  ['an editor', { title: 'Qwen - work', lines: ['> my draft', '~', '~', '"buffer.txt" 1L'] }, /an editor/],
  ["a screen reader's shell mode", captured('reader/shell-mode'), /shell mode/],
]) {
  test(`a message waits behind ${name}, says why, and goes once the composer shows`, async (t) => {
    const qwen = feeding(t, screen);
    await qwen.run(60);
    assert.deepEqual([qwen.written(), qwen.withdrawn()], [[], []]);
    assert.match(qwen.feeder.terminalWait, why);
    qwen.screens = [captured('reader/idle')];
    await qwen.run(1);
    assert.deepEqual([qwen.written(), qwen.feeder.terminalWait], [['hello'], null]);
  });
}

for (const pulse of ['working', 'frozen', 'editor']) {
  test(`a message that was handed over is not given up while qwen's pulse is "${pulse}"`, async (t) => {
    const qwen = Object.assign(feeding(t, captured('idle')), { pulse });
    await qwen.run(60);
    assert.deepEqual([qwen.written(), qwen.withdrawn()], [['hello'], []]);
    assert.equal(qwen.feeder.terminalWait !== null, pulse === 'editor');
  });
}

test('it is given up only after qwen was reminded and has rested, for which a sleep does not count', async (t) => {
  const qwen = feeding(t, captured('idle'));
  await qwen.run(2);
  t.mock.timers.tick(3_600_000);
  await qwen.run(4);
  assert.deepEqual([qwen.isNudged, qwen.withdrawn()], [true, []]);
  await qwen.run(4);
  assert.match(qwen.withdrawn().join(), /did not take it/);
});

test('one that met shell mode is not reported as not sent, also when that mode is left', async (t) => {
  const qwen = feeding(t, captured('idle'), captured('shell-mode'), captured('idle'));
  await qwen.run(10);
  assert.match(qwen.withdrawn().join(), /may have run as a shell command/);
});

test('a dialog is reported at its second sighting', async (t) => {
  const { title, lines } = captured('idle');
  const banner = { title, lines: lines.slice(0, lines.findIndex((line) => line.includes('└─')) + 1) };
  const { feeder } = feeding(t, banner, captured('idle'), banner);
  const waits = [];
  for (let look = 0; look < 4; look++) waits.push(await feeder.feed().then(() => feeder.terminalWait !== null));
  assert.deepEqual(waits, [false, false, false, true]);
});

test('while qwen relaunches itself a message waits, and only the new process gets it', async (t) => {
  const qwen = feeding(t, captured('idle'));
  advance(qwen.state, [started(spawnSync('true').pid)]);
  await qwen.run(2);
  assert.deepEqual(qwen.written(), []);
  advance(qwen.state, [started(process.pid)]);
  await qwen.run(1);
  assert.deepEqual(qwen.written(), ['hello']);
});
