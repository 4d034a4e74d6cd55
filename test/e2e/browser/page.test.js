import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { launchBrowser } from '../../support/browser.js';
import { startBuiltIn } from '../../support/built-in.js';
import { calls, MODEL, shell, textOf, tool } from '../../support/model.js';
import { eventually, gate, PATIENCE_MS, until } from '../../support/wait.js';
import { api, webSession } from '../../support/web.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';

const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };

let browser, server;
before(async () => ([browser, server] = await Promise.all([launchBrowser(), startBuiltIn()])));
after(() => Promise.all([browser?.close(), server?.close()]));

/** A signed-in page. The test fails if the page throws, breaks its content policy or asks another origin. */
async function open(t, path, options) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on('request', (request) => request.url().startsWith(`${server.url}/`) || faults.push(request.url()));
  context.on('weberror', (error) => faults.push(error.error().message));
  context.on('console', (message) => /Content Security/i.test(message.text()) && faults.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(await server.signInLink(path));
  return page;
}

const button = (page, name) => page.getByRole('button', { name });
const replies = (page) => page.locator('.reply').allInnerTexts();
const item = (item_type, item_data) => ({ type: 'external_conversation_item', data: { item_type, item_data } });
const said = (text, role = 'assistant') => item('message', { role, content: [{ type: 'output_text', text }] });
const numbered = (count) => Array.from({ length: count }, (_, index) => said(`reply ${index + 1}`));

/** A session with no qwen behind it. */
async function stored(events, fields = {}) {
  const { id } = await api(server, 'POST', '/v1/sessions', { workspace: '/project', ...fields });
  const web = webSession(server, id);
  async function add(list) {
    for (let at = 0; at < list.length; at += 100) await web.call('POST', '/events', list.slice(at, at + 100));
  }
  await add(events);
  const ask = (card) => web.call('POST', '/hooks/native-permission-request', { elicitation_id: 'card', ...card });
  return { id, path: `/c/${id}`, add, ask };
}

function isInView(locator) {
  return locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
  });
}

describe('with qwen', () => {
  let world, session;
  before(async () => {
    world = await createWorld({ server });
    session = await world.start();
  });
  after(() => world?.close());

  async function send(page, text) {
    await page.getByLabel('Message', { exact: true }).fill(text);
    await page.keyboard.press('Enter');
  }

  test('a reply streams, then stands once, with folded thinking and the usage', async (t) => {
    const page = await open(t, `/c/${session.id}`);
    const rest = gate();
    const word = world.model.script({ think: 'Let me *ponder*.', say: ['It is **bold**', rest, ' and whole.'] });
    await send(page, word);
    await page.locator('.reply strong', { hasText: 'bold' }).waitFor();
    rest.open();
    await session.turnOver(word);
    await page.locator('header').getByText('Idle').waitFor();
    await eventually(async () => assert.deepEqual(await replies(page), ['It is bold and whole.']));
    assert.deepEqual(await page.locator('.prompt').allInnerTexts(), [word]);
    assert.equal(await page.locator('.thinking em').count(), 0);
    await page.locator('.thinking summary').press('Enter');
    await page.locator('.thinking em').waitFor();
    const usage = new RegExp(`${MODEL}\\s+1K in · 50 out\\s+\\d+% of \\S+ context`);
    await eventually(async () => assert.match(await page.locator('.usage').innerText(), usage));
  });

  test('an edit is flagged in the title, shown as a diff and approved by keyboard', async (t) => {
    const page = await open(t, `/c/${session.id}`);
    const file_path = writeFile(join(world.workspace, 'colour.txt'), 'red\n');
    const word = world.model.script(
      calls(tool('read_file', { file_path })),
      calls(tool('edit', { file_path, old_string: 'red', new_string: 'blue' })),
    );
    await send(page, word);
    assert.equal(await page.locator('.card .added').innerText(), '+blue');
    await eventually(async () => assert.match(await page.title(), /^\(1\) Needs you/));
    await page.keyboard.press('Control+Enter');
    await session.turnOver(word);
    assert.equal(readFile(file_path), 'blue\n');
    assert.deepEqual(await page.locator('.call .diff div').allInnerTexts(), ['-red', '+blue']);
    await eventually(async () => assert.doesNotMatch(await page.title(), /Needs you/));
  });

  test('Tab reaches Decline, and the command does not run', async (t) => {
    const page = await open(t, `/c/${session.id}`);
    const word = world.model.script(calls(shell('touch declined.txt')));
    await send(page, word);
    await page.locator('.card').getByText('touch declined.txt').waitFor();
    for (const key of ['Shift+Tab', 'Shift+Tab', 'Enter']) await page.keyboard.press(key);
    await session.turnOver(word);
    assert.equal(session.journal('approval_settled').at(-1).allowed, false);
    assert.equal(readFile(join(world.workspace, 'declined.txt')), undefined);
  });

  test('Stop ends a turn, and a message sent meanwhile waits in view', async (t) => {
    const page = await open(t, `/c/${session.id}`);
    const word = world.model.script({ say: ['Half a thought', gate()] });
    await send(page, word);
    await page.getByText('Half a thought').waitFor();
    await send(page, 'and then this');
    await page.locator('.pending', { hasText: 'and then this' }).waitFor();
    await button(page, 'Stop').click();
    assert.equal((await session.turnOver(word)).find(({ type }) => type === 'turn_end').outcome, 'interrupted');
    await page.getByText('The turn was stopped').last().waitFor();
    await page.locator('.pending').waitFor({ state: 'detached' });
    await page.locator('header').getByText('Idle').waitFor();
  });

  test('a message whose answer was lost stays in the composer, and runs once when sent again', async (t) => {
    const page = await open(t, `/c/${session.id}`);
    await page.route('**/events', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await send(page, 'only once');
    await page.getByRole('alert').getByText('does not answer').waitFor();
    await session.turnOver('only once');
    await page.keyboard.press('Enter');
    await until(async () => (await page.locator('textarea').inputValue()) === '');
    await session.ask('afterwards');
    const { messages } = world.model.asked('afterwards').at(-1);
    assert.equal(messages.filter((message) => message.role === 'user' && /only once/.test(textOf(message))).length, 1);
  });

  test('an ended session shows how to resume it', async (t) => {
    const page = await open(t, `/c/${session.id}`);
    await page.locator('textarea').waitFor();
    await session.stop();
    await page.getByText(`omni-qwen --resume ${session.id}`).waitFor();
    assert.equal(await page.locator('textarea').count(), 0);
  });
});

test('the link signs in for good, and a wrong token asks for a new link', async (t) => {
  const { path } = await stored([said('hello')]);
  const page = await open(t, path);
  await page.getByText('hello').waitFor();
  assert.equal(page.url(), `${server.url}${path}`);
  await page.reload();
  await page.getByText('hello').waitFor();
  await page.evaluate(() => localStorage.clear());
  await page.getByText('Run omni-qwen serve for a new link.').waitFor();
});

test('markup from a model stays text, and a malformed item breaks nothing', async (t) => {
  const markup = '<img src=/x onerror="document.title=1"><script>document.title=1</script>';
  const links = '![i](http://example.invalid/i.png) [j](javascript:document.title=1) [k](/v1/sessions)';
  const { path, ask } = await stored(
    [
      said(markup, 'user'),
      said(`${markup}\n\n${links}\n\n| a |\n|--:|\n| 1 |`),
      item('function_call', { name: 'write_file', call_id: 'c', arguments: JSON.stringify({ content: markup }) }),
      item('function_call_output', { call_id: 'c', output: markup }),
      item('error', { title: markup, message: markup }),
      item('message', { role: 'assistant', content: 7 }),
      item('function_call', { name: 'edit', arguments: '{' }),
      item('from_the_future', {}),
    ],
    { title: markup },
  );
  const verdict = ask({ message: markup, content_preview: 'echo \u202Esafe' });
  const page = await open(t, path);
  await page.locator('.card').getByText('echo \\u{202e}safe').waitFor();
  assert.equal((await page.locator('.transcript').innerText()).split(markup).length - 1, 6);
  assert.equal(await page.locator('#app :is(img, script)').count(), 0);
  const targets = await page.locator('.transcript a').evaluateAll((all) => all.map(({ href }) => href));
  assert.deepEqual(targets, ['http://example.invalid/i.png']);
  await button(page, 'Decline').click();
  assert.equal((await verdict).action, 'decline');
});

test('a form wants every answer, and sends choices and typed text', async (t) => {
  const options = ['One', 'Two'].map((label) => ({ label, description: '' }));
  const questions = [
    { question: 'Which?', options },
    { question: 'Which ones?', options, multiSelect: true },
  ];
  const { path, ask } = await stored([]);
  const verdict = ask({ message: 'qwen has questions', ask_user_question: { questions } });
  const page = await open(t, path);
  await page.getByRole('radio', { name: 'Two' }).check();
  await button(page, 'Answer').click();
  await page.getByText('This needs an answer: Which ones?').waitFor();
  await page.getByRole('checkbox', { name: 'One' }).check();
  await page.getByLabel('Your own answer').last().fill('Three');
  await page.keyboard.press('Enter');
  assert.deepEqual(await verdict, { action: 'accept', content: { 'Which?': 'Two', 'Which ones?': ['One', 'Three'] } });
});

test('the page catches up after the server restarts', async (t) => {
  const { path, add } = await stored([said('before')]);
  const page = await open(t, path);
  await page.getByText('before').waitFor();
  const missed = gate();
  await page.route('**/stream', (route) => missed.then(() => route.continue()));
  await server.stop();
  await page.getByText('Reconnecting').waitFor();
  await server.start();
  await add([said('missed')]);
  missed.open();
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
  await add([said('after')]);
  await eventually(async () => assert.deepEqual(await replies(page), ['before', 'missed', 'after']));
});

test('5,000 items keep the document small and the newest in view, and a reader keeps their place', async (t) => {
  const { path, add } = await stored(numbered(5000));
  const page = await open(t, path);
  const reply = (text) => page.getByText(text, { exact: true });
  await until(() => isInView(reply('reply 5000')));
  await add([said('newer')]);
  await until(() => isInView(reply('newer')));
  assert.ok((await page.locator('.transcript *').count()) < 500);

  const [first] = await replies(page);
  await button(page, 'Show earlier').click();
  await until(async () => (await replies(page))[0] !== first);
  await add([said('newest')]);
  await reply('newest').waitFor();
  assert.ok(await isInView(reply(first)));
  await button(page, 'Newest').click();
  await until(() => isInView(reply('newest')));
  assert.ok((await page.locator('.transcript *').count()) < 500);
});

test('at phone width nothing scrolls sideways, and the list is a tap away', async (t) => {
  const long = 'w'.repeat(190);
  const { path, ask } = await stored(
    [
      said(long, 'user'),
      said(`${long}\n\n\`\`\`\n${long}\n\`\`\`\n\n| a | b |\n|-|-|\n| ${long} | ${long} |`),
      item('function_call', { name: 'write_file', arguments: JSON.stringify({ file_path: long, content: long }) }),
      item('function_call', { name: long, arguments: '{}' }),
    ],
    { title: long, workspace: long },
  );
  const verdict = ask({ message: long, content_preview: long });
  const page = await open(t, path, PHONE);
  const tooWide = () =>
    page
      .locator('html, nav, main, .transcript, .cards, .asked')
      .evaluateAll((all) => all.filter(({ scrollWidth }) => scrollWidth > 360).map(({ className }) => className));
  await until(() => isInView(button(page, 'Approve')));
  assert.deepEqual(await tooWide(), []);
  await button(page, 'Approve').tap();
  assert.equal((await verdict).action, 'accept');
  await page.getByLabel('All sessions').tap();
  await page.locator(`nav a[href="${path}"]`).waitFor();
  assert.deepEqual(await tooWide(), []);
});

test('Delete asks first, then removes the session', async (t) => {
  const { id, path } = await stored([], { title: 'Doomed' });
  const page = await open(t, '/');
  await page.getByRole('link', { name: 'Doomed' }).click();
  assert.equal(page.url(), `${server.url}${path}`);
  await Promise.all([page.waitForEvent('dialog').then((dialog) => dialog.accept()), button(page, 'Delete').click()]);
  await page.getByRole('link', { name: 'Doomed' }).waitFor({ state: 'detached' });
  await assert.rejects(webSession(server, id).snapshot(), { status: 404 });
});
