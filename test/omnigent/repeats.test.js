import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Runner } from '../../src/omnigent/runner/runner.ts';

/** What a runner that has taken the message `known` replies to an event, and the messages that it passes on. */
async function post(event) {
  const passedOn = [];
  const runner = new Runner('own', {
    hasTaken: (id) => id === 'known',
    message: async ({ id }) => void passedOn.push(id),
    perform: async () => ({ done: false }),
  });
  const request = { kind: 'request', id: '1', method: 'POST', path: '/v1/sessions/own/events' };
  const { status } = await new Promise((send) =>
    runner.handle({ ...request, body: JSON.stringify(event) }, { send, isOpen: true, room: async () => {} }),
  );
  return [status, passedOn];
}

test('a message that comes again is passed on for its echo only to a server that needs one', async () => {
  const message = { type: 'message', pending_id: 'known' };
  assert.deepEqual(await post(message), [202, ['known']]);
  assert.deepEqual(await post({ ...message, needs_echo: false }), [202, []]);
  assert.deepEqual(await post({ ...message, needs_echo: false, pending_id: 'new' }), [202, ['new']]);
});

test('a cancel tells a message that has run from one that never came', async () => {
  assert.deepEqual(await post({ type: 'cancel_input', pending_id: 'known' }), [409, []]);
  assert.deepEqual(await post({ type: 'cancel_input', pending_id: 'new' }), [410, []]);
});
