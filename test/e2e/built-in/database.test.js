// Runs: more on built-in.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { Client } from '../../../src/omnigent/http/client.ts';
import { listSessions } from '../../../src/omnigent/sessions/remote.ts';
import { ownServer, serverFile, serverPids } from '../../support/built-in.js';
import { eventually, until } from '../../support/wait.js';
import { api, webSession } from '../../support/web.js';
import { createWorld, NO_SERVER, readFile } from '../../support/world.js';

let world, session, server, web;
before(async () => {
  world = await createWorld({ server: NO_SERVER });
  session = await world.start();
  server = ownServer(world, session);
  web = session.web = webSession(server, session.id);
  await session.ask('before the loss');
});
after(() => world.close());

async function loseDatabase() {
  for (const suffix of ['', '-wal', '-shm']) rmSync(serverFile(world, `sessions.db${suffix}`));
  process.kill((await serverPids(world)).server[0], 'SIGKILL');
}

test('a session outlives the database: it comes back while it runs, by sync, and by a resume', async () => {
  const lines = await web.lines();
  await loseDatabase();
  await eventually(async () => assert.deepEqual(await web.lines(), lines));
  await until(async () => (await web.snapshot()).runner_online);
  await session.stop();

  await loseDatabase();
  assert.deepEqual(await world.json(['prune']), { removed: [], undelivered: [session.id] });
  await world.json(['sync']);
  assert.deepEqual(await web.lines(), lines);

  await loseDatabase();
  const resumed = await world.start(['-c']);
  assert.equal(resumed.id, session.id);
  await session.ask('still there?');
  assert.deepEqual(await web.lines(), [...lines, 'user: still there?', 'assistant: You said: still there?']);
  await resumed.tui.sees('You said: before the loss');
});

test('a session that is deleted on the page stays deleted, though qwen keeps its recording', async () => {
  await session.stop();
  await web.call('DELETE', '');
  await loseDatabase();
  for (const args of [['-c'], ['--resume', session.id]]) {
    const { exitCode, stderr } = await world.cli(['--detach', ...args]);
    assert.equal(exitCode, 4, stderr);
  }
  assert.deepEqual(await world.json(['ls']), []);
});

test("the list of one's own sessions is read to its end", async () => {
  const made = await Promise.all(Array.from({ length: 101 }, () => api(server, 'POST', '/v1/sessions', {})));
  const listed = [];
  await new Client(server.url, {}, { token: async () => readFile(serverFile(world, 'secret')) }).closeAfter(
    async (client) => {
      for await (const page of listSessions(client)) listed.push(...page);
    },
  );
  const idsOf = (sessions) => sessions.map(({ id }) => id).sort();
  assert.deepEqual(idsOf(listed), idsOf(made));
});
