// Runs: test on built-in.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { textOf } from '../../support/model.js';
import { eventually } from '../../support/wait.js';
import { lineOf, webSession } from '../../support/web.js';
import { createWorld, NO_SERVER, worldFor } from '../../support/world.js';
import { restore } from './support/stored.js';
import { assertSubsequence, assertSuperset } from './support/superset.js';

const TAIL = ['user: the undelivered tail', 'assistant: You said: the undelivered tail'];

let world, user, expected;
before(async () => {
  world = await createWorld({ server: NO_SERVER });
  ({ user, expected } = await restore(world));
});
after(() => world.close());

const webOf = (someone, { server, id }) => webSession(someone.server(server), id);
const viewIn = (views, id) => views.find((view) => view.id === id);

test("the first release's sessions are listed as it listed them", async () => {
  const listed = await user.json('ls');
  assert.equal(listed.length, expected.ls.length);
  for (const view of expected.ls) {
    const found = viewIn(listed, view.id);
    // The time is a file's, and the message is prose.
    assertSuperset(found, { ...view, updated_at: found.updated_at, message: found.message });
  }
});

test('their transcripts, events and logs are whole', async () => {
  for (const [id, { markdown, transcript, events, logs }] of Object.entries(expected.sessions)) {
    assertSubsequence((await user.text('transcript', id)).split('\n'), markdown.split('\n'));
    assertSuperset(await user.json('transcript', id), transcript);
    assertSuperset(JSON.parse(`[${(await user.text('events', id)).split('\n')}]`), events);
    assertSuperset(await user.json('logs', id), logs);
  }
});

test('a resume delivers the tail once, keeps the totals, and gives the model the history', async () => {
  const { rich, ended } = expected.ids;
  const session = await user.start('--resume', rich);
  await session.ask('after the upgrade');

  const [earlier, items] = [expected.sessions[rich].items, await session.web.items()];
  assertSuperset(items.slice(0, earlier.length), earlier);
  const later = items.slice(earlier.length).filter(({ type }) => type === 'message');
  assert.deepEqual(later.map(lineOf), [...TAIL, 'user: after the upgrade', 'assistant: You said: after the upgrade']);
  assertSuperset(await webOf(user, viewIn(expected.ls, ended)).items(), expected.sessions[ended].items);

  const history = world.model.asked('after the upgrade')[0].messages.map(textOf).join('\n');
  assert.match(history, /We greeted in Zürich[^]*You said: after the checkpoint[^]*You said: the undelivered tail/);
  await eventually(async () => {
    const view = await user.json('status', rich);
    const { title, usage } = view;
    const added = 50 + world.sideTokens('output', world.session(view), join(user.folder, 'qwen'));
    assert.deepEqual(
      [title, usage.output_tokens],
      ['The rich session', viewIn(expected.ls, rich).usage.output_tokens + added],
    );
  });
});

test('with the checkpoint and the cursor lost, a replay gives the same totals and no item twice', async (t) => {
  const { user, expected } = await restore(await worldFor(t, { server: NO_SERVER }));
  const view = viewIn(expected.ls, expected.ids.rich);
  for (const name of ['checkpoint.json', 'cursor.json']) rmSync(join(view.bridge_dir, name));
  const [synced] = await user.json('sync', view.id);
  assertSuperset(synced, { usage: view.usage, undelivered: 0 });
  const later = (await webOf(user, view).items()).slice(expected.sessions[view.id].items.length);
  assert.deepEqual(later.map(lineOf).slice(0, -1), TAIL);
  assert.equal(later.at(-1).type, 'error');
});
