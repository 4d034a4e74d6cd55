// Runs: more on built-in, more on omnigent, release on built-in with main, release on omnigent with main.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { calls, shell, tool } from '../../support/model.js';
import { DENY_REASON, govern, MARKS } from '../../support/policies.js';
import { startProxy } from '../../support/proxy.js';
import { sharedServer } from '../../support/servers.js';
import { gate, until } from '../../support/wait.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';
import { isEvaluation } from '../long/policy-session.js';
import { BASIC_WAYS, plotOf, SECRET } from './ways.js';

/** Notes each body as qwen's client hands it over, and sends a request past the guard at a signal. */
const SPY = `
const { appendFileSync } = require('node:fs');
const stringify = JSON.stringify;
JSON.stringify = (...args) => {
  const text = stringify(...args);
  if (args[0]?.messages && args[0].model) appendFileSync(process.env.HOME + '/meant', text + '\\n');
  return text;
};
process.on('SIGUSR2', () => require('node:http').request(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST' }).end('${SECRET}'));
`;

let server, proxy, world, session, model;
before(async () => {
  proxy = await startProxy((server = await sharedServer()));
  world = await createWorld({ server: proxy });
  ({ model } = world);
  const NODE_OPTIONS = `--require ${writeFile(join(world.root, 'spy.cjs'), SPY)}`;
  session = await world.start(['--yolo'], { env: { NODE_OPTIONS } });
  await govern(server, session.id);
});
after(async () => (await world.close(), proxy.close(), server.close()));

const judged = (words) =>
  proxy.requests
    .filter(isEvaluation)
    .map(({ body }) => JSON.parse(body).event)
    .filter(({ data }) => (data.text ?? data.result)?.includes(words))
    .map(({ type, request_data }) => request_data?.name ?? type);
const denials = () => session.journal('policy_verdict').filter(({ verdict }) => verdict === 'deny');

test('each text is judged once, as what it is, and a request with nothing denied leaves as it was', async () => {
  const file_path = writeFile(join(world.workspace, 'read.txt'), 'words of a read, über alles');
  writeFile(join(world.workspace, 'attached.txt'), 'words of an attachment');
  const word = model.script(calls(tool('read_file', { file_path }), shell('printf "%s of a failure" words; false')));
  await session.tui.submit(`words of a prompt @attached.txt ${word}`);
  await session.turnOver(word);
  await session.ask('words of the web');
  await session.ask('once more');
  const texts = ['a prompt', 'an attachment', 'a read', 'a failure', 'the web'].map((kind) => `words of ${kind}`);
  assert.deepEqual(texts.map(judged), [['PHASE_REQUEST'], ['Read'], ['Read'], ['Bash'], []]);
  assert.deepEqual(judged('You are Qwen Code'), ['context']);
  const meant = readFile(join(world.home, 'meant')).split('\n');
  assert.deepEqual(
    model.bodies.filter((body) => !meant.includes(body)),
    [],
  );
});

test("a rule on a file's path holds for an @file and for a search, which keeps its other matches", async () => {
  writeFile(join(world.workspace, 'open.txt'), 'needle in the open');
  for (const [index, way] of ['an @file whose path is denied', 'a search beside a file whose path is denied'].entries())
    await BASIC_WAYS[way](plotOf(world, session, `n${index}`));
  assert.match(model.told('script-'), new RegExp(`needle in the open[^]*2 files are withheld.*${DENY_REASON}`));
  assert.ok(!model.bodies.some((body) => body.includes(SECRET)));
  assert.deepEqual(
    denials().map(({ files }) => files.length),
    [1, 2],
  );
  await until(async () =>
    /call-to-deny\.txt, call-to-deny\.txt was withheld/.test(await session.tui.format('#{@state}')),
  );
});

test('a withheld text reads the same in each later request', async () => {
  await session.ask('later');
  const [earlier, later] = model.requests.slice(-2).map(({ messages }) => messages);
  assert.deepEqual(later.slice(0, earlier.length), earlier);
  assert.equal(denials().length, 2);
});

test("text that is typed into a reply waits for the answer to the policy's question", async () => {
  const held = gate();
  const word = model.script({ say: ['Working ', held], calls: [shell('true')] });
  await session.web.send(word);
  await session.tui.sees('Working');
  await session.tui.submit(`also ${MARKS.askPrompt}`);
  held.open();
  const [card] = await session.web.awaitCards();
  assert.deepEqual(
    model.bodies.filter((body) => body.includes(MARKS.askPrompt)),
    [],
  );
  await session.web.answer(card, 'accept');
  await session.turnOver(word);
  await world.json(['wait', session.id]);
  assert.ok(model.bodies.some((body) => body.includes(MARKS.askPrompt)));
  assert.deepEqual(judged(MARKS.askPrompt), ['PHASE_REQUEST']);
});

test('a request that gets past the guard ends qwen, and is not sent', async () => {
  process.kill(session.journal('chat').at(-1).qwen_pid, 'SIGUSR2');
  const [{ reason, message }] = await until(
    () => session.journal('session_end').length && session.journal('session_end'),
  );
  assert.deepEqual([reason, /a request that the policy had not seen/.test(message)], ['ungoverned', true]);
  assert.ok(!model.bodies.includes(SECRET));
});
