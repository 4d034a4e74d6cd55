import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { Feeder } from '../../src/qwen/feeder.ts';
import { advance, queued, stateAfter } from '../session/given.js';

const started = (qwen_pid) => ({ type: 'chat', cause: 'start', chat_id: 'chat', recording: 'chat.jsonl', qwen_pid });

test('while qwen relaunches itself a message waits, and only the new process gets it', async (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const state = stateAfter(started(spawnSync('true').pid), queued('a', 'hello'));
  const written = [];
  const feeder = new Feeder(
    { state, record: (events) => advance(state, events) },
    { capture: async () => ({ title: '', lines: [''] }) },
    { writeOnce: (_key, { text }) => written.push(text) },
  );
  await feeder.feed();
  t.mock.timers.tick(2000);
  await feeder.feed();
  assert.deepEqual(written, []);

  advance(state, [started(process.pid)]);
  await feeder.feed();
  assert.deepEqual(written, ['hello']);
});
