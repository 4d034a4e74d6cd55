import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { attach, pathWithoutPoppler, pdfOf, redPicture } from '../../support/attachments.js';
import { launchBrowser, newPage, say, snap } from '../../support/browser.js';
import { shell } from '../../support/model.js';
import { EMPTY_COMPOSER } from '../../support/terminal.js';
import { eventually, gate, until } from '../../support/wait.js';
import { webSession } from '../../support/web.js';
import { createWorld, readFile } from '../../support/world.js';

let world, session, browser, page;
before(async () => {
  world = await createWorld();
  session = await world.start([], { env: { PATH: pathWithoutPoppler(join(world.root, 'bin')) } });
  browser = await launchBrowser();
  page = await newPage(browser, 1200, 900);
  await page.goto(session.url);
});
after(async () => {
  await browser?.close();
  await world.close();
});

test("Omnigent's page shows a streamed reply, a tool call, its approval and the usage ring", async () => {
  const rest = gate();
  const word = world.model.script(
    { think: 'A file is wanted.', say: ['I will make', rest, ' the file.'], calls: [shell('echo hello >> made.txt')] },
    { say: 'The file is **there**.', usage: { input: 250_000, cached: 1000, output: 10 } },
  );
  await say(page, word);
  await page.getByText('I will make').waitFor();
  await snap(page, 'streaming');
  rest.open();

  const card = page.getByTestId('approval-card');
  await card.getByText('echo hello >> made.txt').waitFor();
  await snap(page, 'approval');
  await card.getByRole('button', { name: 'Approve' }).click();
  await session.turnOver(word);
  assert.equal(readFile(join(world.workspace, 'made.txt')), 'hello\n');
  await page.getByRole('button', { name: '25% of context used' }).waitFor();

  await page.getByTestId('turn-worked-fold').getByRole('button').first().click();
  await page.getByText('I will make the file.').waitFor();
  await snap(page, 'done');
  assert.equal(await page.getByText('I will make').count(), 1);
  assert.equal(await page.locator('[data-testid=message-bubble][data-role=user]').count(), 1);
});

test("the page's Interrupt stops the turn", async () => {
  const word = world.model.script({ say: ['Going on and on', gate()] });
  await say(page, word);
  await page.getByText('Going on and on').waitFor();
  await page.getByRole('button', { name: 'Interrupt' }).click();
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  await page.getByTestId('working-indicator').waitFor({ state: 'hidden' });
  await snap(page, 'interrupted');
  await eventually(async () => assert.equal(await page.getByText('Going on and on').count(), 1));
  await page.getByText('The turn ended early').waitFor();
  assert.equal(await page.getByText('Interrupted', { exact: true }).count(), 1);
});

test('a picture for a text-only model, and a PDF without pdftotext, get a notice', async () => {
  await attach(page, await redPicture(), pdfOf('Unread.'));
  await say(page, 'two attachments');
  const { text } = (await session.turnOver('two attachments')).find(({ type }) => type === 'notice');
  assert.match(text, /^red.png: This model takes no image input.*\npaper.pdf: pdftotext is not installed/);
  await page.getByText('The model did not get red.png, paper.pdf').waitFor();
  await snap(page, 'unread-files');
});

test('the page says why a message waits in shell mode', async () => {
  await session.tui.sees(EMPTY_COMPOSER);
  await session.tui.type('!');
  await session.tui.sees('shell mode enabled');
  await say(page, 'after the shell');
  await page.getByText(/shell mode/).waitFor();
  await snap(page, 'shell-mode');
  await session.tui.press('Escape');
  await page.getByText('You said: after the shell').waitFor();
});

test('a fork that is bound to this runner is refused in words, and neither reaches nor ends this qwen', async () => {
  const { runner_id } = await session.web.snapshot();
  const side = webSession(world.server, (await session.web.call('POST', '/fork', {})).id);
  await side.call('PATCH', '', { runner_id });
  await side.send('from the side');
  await until(async () => JSON.stringify(await side.items()).includes('serves only its own session'));
  await side.post('stop_session');
  await side.call('DELETE', '');

  await session.ask('still here?');
  assert.equal(world.model.asked('from the side').length, 0);
});

test('deleting the session ends qwen and its daemon, and removes its files', async () => {
  // For a session that it takes to be running, the server sends a stop first.
  await until(async () => (await session.web.snapshot()).status === 'idle');
  await session.web.call('DELETE', '');
  await until(async () => (await world.processes()).length === 0);
  assert.deepEqual(await world.json(['ls']), []);
});
