// Runs: test on built-in, more on omnigent.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Bridge } from '../../src/bridge/bridge.ts';
import { Ledger } from '../../src/bridge/ledger.ts';
import { chooseChat } from '../../src/lifecycle/resume/chat.ts';
import { chooseFolder } from '../../src/lifecycle/resume/folder.ts';
import { standingOf } from '../../src/lifecycle/resume/standing.ts';
import { Client } from '../../src/omnigent/http/client.ts';
import { chatIdOf } from '../../src/omnigent/sessions/identity.ts';
import { wireItemOf } from '../../src/omnigent/mirror/items.ts';
import { createRemoteSession, RemoteSession } from '../../src/omnigent/sessions/remote.ts';
import { recordingPath } from '../../src/qwen/history/chats.ts';
import { NO_TOKENS } from '../../src/core/values.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { readFile, writeFile } from '../support/files.js';
import { scratchFolder } from '../support/paths.js';
import { sharedServer } from '../support/servers.js';
import { webSession } from '../support/web.js';

// Which recording a resume uses, against a real server. It starts no qwen.
const root = scratchFolder();
const env = { HOME: root };
const caller = { workspace: root, env };
let server;
before(async () => (server = await sharedServer()));
after(async () => {
  await server.close();
  rmSync(root, { recursive: true });
});

async function planRelaunch(remote, ran) {
  const { snapshot, last } = await standingOf(remote, ran);
  const workspace = await chooseFolder(remote, snapshot, undefined, caller);
  const bridge = ran ?? new Bridge(root);
  const { recordingOffset, ...chat } = await chooseChat(remote, { snapshot, bridge, last }, { workspace, env });
  return { workspace, chat, recordingOffset };
}

const reply = (text) => ({ type: 'assistant_message', text, interrupted: false, preview: 0 });
const repliesIn = (workspace, { id }) =>
  readFile(recordingPath(workspace, id, env))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).message.parts[0].text);

/** A session whose replies on the server are `shown`, and in this machine's recording `recorded`. */
async function given({ shown, recorded, workspace = root }) {
  const token = () => server.headers.authorization?.replace('Bearer ', '');
  const client = new Client(server.url, env, { token });
  const snapshot = await createRemoteSession(client, { workspace });
  const remote = new RemoteSession(client, snapshot.id);
  await remote.postAll(shown.map((text, seq) => wireItemOf({ seq, ...reply(text) }, 'elsewhere')));
  const record = (text) => ({ type: 'assistant', timestamp: new Date(), message: { parts: [{ text }] } });
  const chat = { id: chatIdOf(snapshot), exists: true };
  const lines = recorded.map((text) => `${JSON.stringify(record(text))}\n`).join('');
  writeFile(recordingPath(workspace, chat.id, env), lines);
  return { remote, chat, size: lines.length };
}

function bridgeFor(context, { remote, chat }, workspace, events) {
  const bridge = scratchBridge(context);
  const choice = { server: server.url, built_in: false, env_token_digest: null };
  bridge.session.write({
    version: 1,
    id: remote.id,
    ...choice,
    workspace,
    title: null,
    qwen_args: [],
    withheld_args: [],
  });
  new Ledger(bridge).record([{ type: 'launch', runner_id: 'ours', chat_id: chat.id, usage: NO_TOKENS }, ...events]);
  return bridge;
}

test('a recording that has all the replies is used, and read from its end', async () => {
  const { remote, chat, size } = await given({ shown: ['One. Two.', 'Done.'], recorded: ['One.', 'Two.', 'Done.'] });
  const plan = await planRelaunch(remote);
  assert.deepEqual([plan.chat, plan.recordingOffset], [chat, size]);
});

test('a recording that the session outgrew elsewhere is left as it is, for a new one', async () => {
  const { remote, chat } = await given({ shown: ['Done.', 'Done.'], recorded: ['Done.'] });
  const plan = await planRelaunch(remote);
  assert.deepEqual([repliesIn(root, plan.chat), repliesIn(root, chat)], [['Done.', 'Done.'], ['Done.']]);
});

test('what only the journal has is delivered once, and is part of the new history', async (context) => {
  const session = await given({ shown: ['From elsewhere.'], recorded: ['Undelivered.'] });
  const bridge = bridgeFor(context, session, root, [reply('Undelivered.')]);
  await planRelaunch(session.remote, bridge);
  rmSync(join(bridge.dir, 'cursor.json'));
  const { chat } = await planRelaunch(session.remote, bridge);
  assert.deepEqual(repliesIn(root, chat), ['From elsewhere.', 'Undelivered.']);
  assert.equal((await webSession(server, session.remote.id).items()).length, 2);
});

test("a session whose own folder is gone goes on in the caller's, with its history", async (context) => {
  const gone = join(root, 'gone');
  const session = await given({ shown: ['Done.'], recorded: ['Done.'], workspace: gone });
  const { workspace, chat } = await planRelaunch(session.remote, bridgeFor(context, session, gone, []));
  assert.deepEqual([workspace, repliesIn(workspace, chat)], [root, ['Done.']]);
});
