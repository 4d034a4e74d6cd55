// Runs: more on omnigent.
// Omnigent wakes, forks and deletes in its own ways, and has side chats.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { hostedWorld } from '../../support/host.js';
import { sharedServer } from '../../support/servers.js';
import { eventually, until } from '../../support/wait.js';
import { historyAt, tracesOf } from './support.js';

let server, world, source, side;
before(async () => {
  server = await sharedServer();
  world = await hostedWorld({ server });
  // The workspace is outside the host's roots.
  source = await world.start(['--yolo']);
  await source.ask('remember the walrus');
  await world.json(['mode', source.id, 'plan']);
});
after(async () => {
  await world?.close();
  await server.close();
});

const statusOf = ({ id }) => world.json(['status', id]);

test("a session outside the host's roots wakes where it was, in its mode", async () => {
  await source.stop();
  await source.web.send('good morning');
  await source.turnOver('good morning');
  const { approval_mode, workspace } = await statusOf(source);
  assert.deepEqual([approval_mode, workspace], ['plan', world.workspace]);
});

test("a side chat has its source's present mode and its own history, and ends with it", async () => {
  const { id } = await source.web.call('POST', '/fork', { side_chat: true });
  await world.web(id).call('PATCH', '', { runner_id: (await source.web.snapshot()).runner_id });
  await world.web(id).send('on the side');
  side = await world.idle(id);
  await side.turnOver('on the side');
  assert.equal(side.approval_mode, 'plan');
  assert.match(historyAt(world.model, 'on the side'), /You said: remember the walrus/);
  // The server's items have no line of this.
  assert.match((await world.cli(['transcript', id])).stdout, /## User \(web\).*\/approval-mode plan/s);

  await source.stop();
  await until(async () => (await statusOf(side)).status === 'ended');
  assert.deepEqual(await world.panesOf(id), []);
});

test('a running session that is deleted on the page leaves nothing here, and neither does its side chat', async () => {
  source = await world.start(['--resume', source.id]);
  await source.web.call('DELETE', '');
  await eventually(() => assert.deepEqual([tracesOf(world, source.id), tracesOf(world, side.id)], [[], []]));
  assert.deepEqual(await world.json(['ls']), []);
});
