import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { advance, queued, stateAfter } from '../session/given.js';
import { feeding } from './feeding.js';

const started = (qwen_pid) => ({ type: 'chat', cause: 'start', chat_id: 'chat', recording: 'chat.jsonl', qwen_pid });

test('while qwen relaunches itself a message waits, and only the new process gets it', async (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const state = stateAfter(started(spawnSync('true').pid), queued('a', 'hello'));
  const { feeder, written } = feeding(state, async () => ({ title: '', lines: [''] }));
  await feeder.feed();
  t.mock.timers.tick(2000);
  await feeder.feed();
  assert.deepEqual(written, []);

  advance(state, [started(process.pid)]);
  await feeder.feed();
  assert.deepEqual(written, ['hello']);
});
