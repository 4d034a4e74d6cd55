// Runs: more on built-in, release on built-in with main.
// Each row and label of the page says what the terminal, the model and `ls` know.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launchBrowser } from '../../support/browser.js';
import { ownServer } from '../../support/built-in.js';
import { repositoryIn } from '../../support/host.js';
import { calls, mcpTool, shell } from '../../support/model.js';
import { assertUsable, button, openPage, replies, send, statusIs } from '../../support/page.js';
import { MARKS, RULES } from '../../support/policies.js';
import { IS_MAIN } from '../../support/qwens.js';
import { LITERAL_WORDS } from '../../support/replies.js';
import { eventually, gate, until } from '../../support/wait.js';
import { createWorld, NO_SERVER, writeFile } from '../../support/world.js';

let browser, world, session, server;
before(async () => {
  [browser, world] = await Promise.all([launchBrowser(), createWorld({ server: NO_SERVER })]);
  writeFile(join(world.home, '.config/omni-qwen/policies.yaml'), RULES);
  await repositoryIn(world.workspace, { 'run.sh': 'echo\n' });
  const view = await world.json(['--detach']);
  server = world.server = ownServer(world, view);
  session = world.session(view);
});
after(() => Promise.all([browser?.close(), world?.close()]));

const open = (t, options) => openPage(t, { browser, server }, `/c/${session.id}`, options);
const shows = (locator, texts) => eventually(async () => assert.deepEqual(await locator.allInnerTexts(), texts));
const answerNext = async (count, action) => session.web.answer((await session.web.awaitCards(count))[0], action);

test('paths, names and patterns in a reply have the same characters as in the terminal', async (t) => {
  const page = await open(t);
  const table = '| code | means |\n|---|---|\n| `a|b` | either |';
  await session.ask(world.model.script({ say: `${LITERAL_WORDS.join(' ')}\n\n**注意：**完成\n\n${table}` }));
  const screen = await session.tui.sees('either');
  const [reply] = await until(async () => (await replies(page))[0]?.includes('either') && replies(page));
  for (const word of [...LITERAL_WORDS, '注意：完成', 'a|b'])
    assert.deepEqual([screen.includes(word), reply.includes(word)], [true, true], word);
});

test('each call of an open step says how far it has come, and a stopped one what the model got', async (t) => {
  const page = await open(t, { viewport: { width: 390, height: 844 } });
  const commands = ['touch first', 'touch second; sleep 600', `touch ${MARKS.deny}`, 'touch declined', 'touch last'];
  const word = world.model.script(calls(...commands.map(shell)));
  const outcomes = page.locator('.call .outcome');
  await send(page, word);
  await shows(outcomes, ['Waiting', 'Waiting', 'Denied by policy', 'Waiting', 'Waiting']);
  await answerNext(4, 'accept');
  await shows(outcomes, ['Not started', 'Waiting', 'Denied by policy', 'Waiting', 'Waiting']);
  for (const [count, action] of [
    [3, 'accept'],
    [2, 'decline'],
    [1, 'accept'],
  ])
    await answerNext(count, action);
  // The main branch has all hooks of a step before its first call, so it shows no call's start.
  const [second, last] = IS_MAIN ? ['Started', 'No result yet'] : ['Running', 'Not started'];
  const meanwhile = ['Finished', second, 'Denied by policy', 'Declined on the web', last];
  await shows(outcomes, meanwhile);
  await page.getByText('A call of Shell was denied by policy').waitFor();
  await assertUsable(page, 'open-calls');

  await button(page, 'Stop').click();
  await session.turnOver(word);
  await page.locator('.run > summary').click();
  await page.locator('.call summary', { hasText: 'sleep 600' }).click();
  await page.locator('.call.stopped', { hasText: 'sleep 600' }).getByText('the model got no output').waitFor();
  assert.equal(await page.getByText('already completed').count(), 0);
});

test('a command that opens a dialog stands once, and twice if it is sent twice', async (t) => {
  const page = await open(t);
  for (const count of [1, 2]) {
    await send(page, '/model');
    await until(async () => (await page.getByText('Kept model').count()) === count);
    await shows(page.locator('.prompt', { hasText: '/model' }), Array(count).fill('/model'));
  }
});

test('a child and its parent are shown as `ls` shows them, and its answer has a plain heading', async (t) => {
  const page = await open(t);
  const line = page.locator('.sessions .child .status');
  const answer = gate();
  const message = world.model.script({ say: [answer, 'It is **done**.'] });
  const word = world.model.script(calls(mcpTool('mcp__omnigent__sys_session_create', { title: 'helper', message })));
  await send(page, word);
  await answerNext(1, 'accept');
  await line.getByText('Starting').waitFor();
  await session.turnOver(word);
  await shows(line, ['Working']);
  await until(async () => (await session.web.snapshot()).status === 'idle');
  await page.reload();
  await statusIs(page, 'Working');
  assert.equal((await session.status()).status, 'running');

  answer.open();
  await shows(page.locator('.notice:has(strong) b'), ['The child session "helper" has finished.']);
  await shows(line, ['Idle']);
  await statusIs(page, 'Idle');
  await assertUsable(page, 'child-answer');
  await world.json(['stop', 'helper']);
  await shows(line, ['Ended']);
});

test('changed_files has all of a turn that writes more files than the panel lists', async () => {
  await world.json(['mode', session.id, 'yolo']);
  const run = (command) => world.json(['send', '--wait', session.id, world.model.script(calls(shell(command)))]);
  const many = await run('mkdir many && cd many && seq 2500 | xargs touch');
  assert.deepEqual([many.changed_files.length, many.changed_files_complete], [2500, true]);
  assert.deepEqual((await run('touch zebra')).changed_files, ['zebra']);
});
