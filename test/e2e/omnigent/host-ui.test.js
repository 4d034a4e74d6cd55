import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launchBrowser, newPage, say, snap } from '../../support/browser.js';
import { git, hostedWorld, repositoryIn } from '../../support/host.js';
import { calls, textOf, tool } from '../../support/model.js';
import { startOmnigent } from '../../support/omnigent.js';
import { until } from '../../support/wait.js';

// The start page offers every host of its server, so this file has a server to itself.
let server, world, shop, browser, page, session;
before(async () => {
  server = await startOmnigent();
  world = await hostedWorld({ server, kind: 'omnigent' });
  shop = await repositoryIn(world.folder('shop'), {
    '.qwen/skills/restock/SKILL.md': '---\nname: restock\ndescription: Orders more.\n---\nOrder more.\n',
  });
  browser = await launchBrowser();
  page = await newPage(browser, 1400, 900);
});
after(async () => {
  await browser?.close();
  await world?.close();
  await server.close();
});

const landing = (name) => page.getByTestId(`new-chat-landing-${name}`);
const shownId = () => /\/c\/(?:conv_)?([0-9a-f]{32})/.exec(page.url())?.[1];
const historyAt = (word) => world.model.asked(word)[0].messages.map(textOf).join('\n');

test("Omnigent's start page greys out other agents, and starts qwen in a new worktree", async () => {
  await page.goto(server.url);
  await landing('agent-select').click();
  const { data: agents } = await world.call('GET', '/v1/agents?limit=1000');
  const claude = landing(`agent-${agents.find(({ harness }) => harness === 'claude-native').id}`);
  await landing('harness-more').click();
  await snap(page, 'host-agents');
  assert.equal(await claude.first().getAttribute('aria-disabled'), 'true');
  await landing(`agent-${world.agentId}`).click();
  await page.keyboard.press('Escape');

  await landing('workspace-chip').click();
  await landing('workspace-open-folder').click();
  await page.getByTestId('workspace-picker-path-input').fill(shop);
  await page.keyboard.press('Enter');
  await page.getByTestId('workspace-picker-select').click();
  await landing('branch-chip').click();
  await landing('branch-input').fill('from-the-web');
  await page.keyboard.press('Escape');
  await landing('input').fill('hello from the start page');
  await snap(page, 'host-start');
  await landing('submit').click();

  await page.getByText('You said: hello from the start page').waitFor();
  session = await world.idle(shownId());
  assert.equal(await git(session.workspace, 'branch', '--show-current'), 'worktree-from-the-web');
  assert.equal(world.model.asked('hello from the start page').length, 1);
  await until(async () => (await session.web.snapshot()).terminal_pending === false);
});

test("the slash menu has qwen's skills", async () => {
  await page.getByRole('textbox', { name: 'Message the agent' }).fill('/rest');
  await page.getByTestId('slash-menu-item-restock').waitFor();
  await snap(page, 'host-skills');
});

test('a side chat answers from a copy of the history, and leaves the main chat alone', async () => {
  await say(page, '/side what was my greeting');
  await page.getByText('You said: what was my greeting').waitFor();
  await page.getByTestId('side-chat-input').fill('and once more');
  await page.getByTestId('side-chat-send').click();
  await page.getByText('You said: and once more').waitFor();
  await snap(page, 'host-side-chat');
  assert.match(historyAt('what was my greeting'), /hello from the start page/);
  assert.equal(world.model.asked('what was my greeting').length, 1);

  await page.getByRole('button', { name: 'Close Side chat 1' }).click();
  await until(async () => (await world.json(['ls'])).filter(({ status }) => status !== 'ended').length === 1);
  await session.ask('back in the main chat');
  assert.doesNotMatch(historyAt('back in the main chat'), /greeting/);
});

test('Stop session ends qwen, and a message wakes it', async () => {
  await page.locator(`a[href*="${session.id}"]`).first().click({ button: 'right' });
  await page.getByTestId('stop-conversation').click();
  await page.getByTestId('stop-session-confirm').click();
  await until(async () => (await session.status()).status === 'ended');
  await say(page, 'good morning');
  await page.getByText('You said: good morning').waitFor();
  assert.match(historyAt('good morning'), /back in the main chat/);
  assert.equal(world.model.asked('good morning').length, 1);
});

test('Fork from here starts a second session with the history', async () => {
  await page.getByText('You said: good morning').hover();
  const afterTheReply = page.locator('xpath=//*[contains(text(), "You said: good morning")]/following::button');
  await page.getByRole('button', { name: 'Fork from here' }).and(afterTheReply).click();
  await page.getByTestId('fork-session-submit').click();
  await until(() => shownId() !== session.id);
  await world.idle(shownId());
  await page.reload();
  await say(page, 'in the fork');
  await page.getByText('You said: in the fork').waitFor();
  assert.match(historyAt('in the fork'), /good morning/);
  assert.deepEqual(await session.web.lines('in the fork'), []);
});

test("the model schedules a task once it is approved, and the Automation's run is a session on the host", async () => {
  const task = { name: 'Nightly', prompt: 'the nightly chores', rrule: 'FREQ=DAILY;BYHOUR=3;BYMINUTE=0' };
  const word = world.model.script(
    calls(tool('tool_call', { name: 'mcp__omnigent__sys_scheduled_task_create', arguments: task })),
  );
  await session.web.send(word);
  await session.web.answer((await session.web.awaitCards())[0], 'accept');
  await session.turnOver(word);
  assert.ok(
    session.journal('policy_verdict').some(({ verdict }) => verdict === 'ask'),
    "Omnigent's own guard asks.",
  );
  const { id } = JSON.parse(world.model.told(word));
  await world.call('POST', `/v1/scheduled-tasks/${id}/run`, {});
  await until(async () =>
    /"succeeded"/.test(JSON.stringify(await world.call('GET', `/v1/scheduled-tasks/${id}/runs`))),
  );
  await until(() => world.model.asked('the nightly chores').length === 1);
});

test('with every root outside the home folder, the picker opens at the roots', async () => {
  const roots = ['one', 'two'].map((name) => join(world.root, 'data', name));
  for (const root of roots) mkdirSync(root, { recursive: true });
  await world.json(['host', '--stop']);
  world.configure({ roots });
  await world.json(['host', '--detach']);
  page = await newPage(browser, 1400, 900);
  await page.goto(server.url);
  await landing('workspace-chip').click();
  await landing('workspace-open-folder').click();
  await page.getByTestId('workspace-picker-home').click();
  for (const name of ['one', 'two']) await page.getByTestId(`workspace-picker-entry-${name}`).waitFor();
});
