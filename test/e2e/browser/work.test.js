// A piece of work from its start to its end, all on the page.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { attach, redPicture } from '../../support/attachments.js';
import { launchBrowser } from '../../support/browser.js';
import { git, hostedWorld, repositoryIn } from '../../support/host.js';
import { append, calls, shell, textOf, tool } from '../../support/model.js';
import {
  assertUsable,
  button,
  chooseInMenu,
  composer,
  openPage,
  openTab,
  PHONE,
  send,
  statusIs,
} from '../../support/page.js';
import { COMPOSER_WORDS } from '../../support/terminal.js';
import { eventually, gate, until } from '../../support/wait.js';
import { readFile } from '../../support/world.js';

const WIDE = { viewport: { width: 1400, height: 850 } };

let browser, world, session;
before(async () => {
  [browser, world] = await Promise.all([launchBrowser(), hostedWorld({ kind: 'built-in' })]);
  await repositoryIn(world.folder('shop'), {
    'src/cart total.js': 'export const total = 1;\n',
    '.qwen/skills/restock/SKILL.md': '---\nname: restock\ndescription: Orders more.\n---\nOrder more.\n',
  });
});
after(() => Promise.all([browser?.close(), world?.close()]));

const open = (t, options = WIDE, path = `/c/${session.id}`) =>
  openPage(t, { browser, server: world.server }, path, options);
const shownId = (page) => /\/c\/(\w+)/.exec(page.url())?.[1];
const lastRequest = () => JSON.stringify(world.model.requests.at(-1).messages);
const terminalShows = (page, text) => page.locator('.xterm-rows').getByText(text).first().waitFor();

test('a session starts in a picked folder, in a worktree, with a mode and a model', async (t) => {
  const page = await open(t, PHONE, '/');
  await page.getByRole('link', { name: 'New session' }).tap();
  await page.getByLabel('Folder', { exact: true }).fill('/etc');
  await button(page, 'Start').tap();
  await page.getByText('outside the folders that this host serves').waitFor();
  await page.getByLabel('Folder', { exact: true }).fill('');
  for (const name of ['Browse', 'code/', 'shop/']) await button(page, name).tap();
  await page.getByLabel('Branch').fill('fix/cart');
  await page.getByLabel('Approval mode').selectOption('Plan only');
  await page.getByLabel('Model').fill('qwen3-vl-plus');
  await page.getByLabel('First message').fill('hello from a phone');
  await assertUsable(page, 'new-session');
  await button(page, 'Start').tap();
  await statusIs(page, 'Starting');
  await page.getByText('You said: hello from a phone').waitFor();
  session = await world.idle(shownId(page));
  assert.equal(await git(session.workspace, 'branch', '--show-current'), 'fix/cart');
  assert.deepEqual([session.approval_mode, world.model.requests.at(-1).model], ['plan', 'qwen3-vl-plus']);
  await page.getByLabel('Approval mode').selectOption('YOLO');
  await page.locator('select.yolo').waitFor();
  await assertUsable(page, 'yolo');
});

test('a run of calls folds, and the to-do list, a sub-agent with its steps and the edited files show', async (t) => {
  const page = await open(t);
  const file_path = join(session.workspace, 'src/cart total.js');
  const todos = [
    ['Read the cart', 'completed'],
    ['Fix the total', 'in_progress'],
  ].map(([content, status], id) => ({ id: String(id), content, status }));
  const rest = gate();
  const task = world.model.script(calls(tool('glob', { pattern: '**/*.js' })), { say: [rest, 'One file.'] });
  const word = world.model.script(
    calls(tool('read_file', { file_path }), tool('glob', { pattern: '*' })),
    calls(tool('edit', { file_path, old_string: '1', new_string: '2' })),
    {
      say: 'Now a helper.',
      ...calls(
        tool('agent', {
          description: 'Count the files',
          prompt: task,
          subagent_type: 'general-purpose',
          run_in_background: false,
        }),
      ),
    },
    { say: 'It is fixed:\n\n```js\nexport const total = 2;\n```' },
  );
  await send(page, word);
  await page.locator('.steps').getByText('Find files').waitFor();
  await page.getByText('Sub-agents (1), 1 working').waitFor();
  rest.open();
  await session.turnOver(word);
  await session.web.post('external_session_todos', { todos });
  await page.getByText('To-do 1/2').click();
  await page.locator('.run > summary', { hasText: /3 calls\s+Read, Find files, Edit/ }).click();
  await page.locator('.run .added', { hasText: 'total = 2' }).waitFor();
  await page.locator('.edits').getByRole('link', { name: 'cart total.js' }).click();
  await page.locator('.panel .added', { hasText: 'total = 2' }).waitFor();
  await assertUsable(page, 'work');

  await openTab(page, 'Chat');
  await page.getByText('Sub-agents (1)').click();
  await page.getByRole('link', { name: /Count the files.*Done/ }).click();
  await page.getByText('One file.').waitFor();
  assert.equal(await composer(page).count(), 0);
});

test('a waiting message is edited, cancelled or sent now, and Stop gives it back', async (t) => {
  const page = await open(t, PHONE);
  const step = gate();
  const word = world.model.script({ say: ['Looking', step], ...calls(tool('glob', { pattern: '*' })) });
  const joined = world.model.script({ say: ['Half a thought', gate()] });
  await send(page, word);
  await page.getByText('Looking').waitFor();
  const waiting = (text) => page.locator('.queued', { hasText: text });
  for (const text of ['a draft of it', 'never mind']) await send(page, text).then(() => waiting(text).waitFor());
  await button(waiting('never mind'), 'Cancel').tap();
  await button(waiting('a draft of it'), 'Edit').tap();
  await eventually(async () => assert.equal(await composer(page).inputValue(), 'a draft of it'));
  await composer(page).fill(joined);
  await button(page.locator('.composer'), 'Send now').tap();
  await waiting('Joins at the next step').waitFor();
  await assertUsable(page, 'queue');
  step.open();
  await page.getByText('Half a thought').waitFor();

  await send(page, 'and then this');
  await waiting('and then this').waitFor();
  await button(page, 'Stop').tap();
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  await statusIs(page, 'Idle');
  assert.equal(await composer(page).inputValue(), 'and then this');
  assert.doesNotMatch(lastRequest(), /never mind|a draft of it|and then this/);
});

test('Always allow answers the next such call, until it is revoked', async (t) => {
  const page = await open(t);
  await page.getByLabel('Approval mode').selectOption('Ask first');
  await until(() => session.peek().approval_mode === 'default');
  const word = world.model.script(calls(append('twice')), calls(append('twice')));
  await send(page, word);
  await button(page, 'Always allow').click();
  await session.turnOver(word);
  assert.equal(readFile(join(session.workspace, 'twice')), 'x\nx\n');
  await page.getByText('Done · always allowed').last().waitFor();
  await page.getByText('Always allowed (1)').click();
  await button(page, 'Revoke').click();
  await until(() => session.peek().grants.length === 0);
});

test('/ completes commands and skills, @ files, and files are picked, dropped and pasted', async (t) => {
  const page = await open(t);
  await composer(page).pressSequentially('/res');
  await page.getByRole('option', { name: '/restock Orders more.' }).waitFor();
  await page.getByRole('option', { name: '/resume' }).waitFor();
  await assertUsable(page, 'completions');
  await composer(page).fill('look at @cart');
  await page.getByRole('option', { name: 'total.js' }).waitFor();
  await page.keyboard.press('Tab');
  assert.equal(await composer(page).inputValue(), 'look at @src/cart\\ total.js ');

  await attach(page, await redPicture());
  await composer(page).evaluate((field) => {
    const holding = (name) => {
      const data = new DataTransfer();
      data.items.add(new File([`words that were ${name}`], `${name}.txt`, { type: 'text/plain' }));
      return data;
    };
    field.dispatchEvent(new DragEvent('drop', { dataTransfer: holding('dropped'), bubbles: true }));
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData: holding('pasted'), bubbles: true }));
  });
  await button(page, 'Remove pasted.txt').waitFor();
  await composer(page).press('Enter');
  assert.deepEqual(
    (await session.turnOver('look at')).filter(({ type }) => type === 'notice'),
    [],
  );
  for (const part of [/total = 2/, /words that were dropped/, /words that were pasted/, /data:image\//])
    assert.match(lastRequest(), part);
  await page.locator('.prompt', { hasText: 'red.png, dropped.txt, pasted.txt' }).waitFor();
});

test("qwen's terminal shows a running command, and a phone's keys answer its dialogs", async (t) => {
  const page = await open(t, PHONE);
  const word = world.model.script(
    calls(shell('touch begun; echo tick$((6*7)); until [ -e enough ]; do sleep 0.2; done')),
  );
  await send(page, word);
  await button(page, 'Approve').waitFor();
  await openTab(page, 'Terminal');
  await terminalShows(page, 'Allow');
  await assertUsable(page, 'terminal');
  for (const key of ['Down', 'Up', 'Enter']) await button(page, key).tap();
  await terminalShows(page, 'tick42');
  await button(page, 'Esc').tap();
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  await terminalShows(page, COMPOSER_WORDS);

  await openTab(page, 'Shell');
  await terminalShows(page, /[$#] *$/);
  await page.keyboard.type('echo in-$(basename "$PWD"); sleep 999\n');
  await terminalShows(page, 'in-fix-cart');
  await button(page, 'Ctrl').tap();
  await page.keyboard.type('c');
  await terminalShows(page, '^C');
  await page.keyboard.type('exit\n');
  await button(page, 'New shell').waitFor();
});

test('a stopped session shows its files, a message wakes it, and a fork goes on from a turn', async (t) => {
  const page = await open(t);
  await chooseInMenu(page, 'Stop session');
  await statusIs(page, 'Ended');
  await page.getByText(`omni-qwen --resume ${session.id}`).waitFor();
  await openTab(page, 'Files');
  for (const name of ['src/', 'cart total.js'])
    await page.locator('.panel').getByRole('link', { name, exact: true }).click();
  await page.locator('.panel .hljs-keyword', { hasText: 'export' }).waitFor();
  await assertUsable(page, 'files');

  await send(page, 'wake up');
  await statusIs(page, 'Starting');
  await page.getByText('You said: wake up').waitFor();
  assert.match(lastRequest(), /hello from a phone/);

  await button(page, 'Fork from here').first().click();
  await until(() => shownId(page) !== session.id);
  await page.getByRole('heading', { name: /^Fork of/ }).waitFor();
  await send(page, 'another way');
  await page.getByText('You said: another way').waitFor();
  const history = world.model.asked('another way')[0].messages.map(textOf).join();
  assert.deepEqual([/hello from a phone/.test(history), /wake up/.test(history)], [true, false]);
});

test('deleting a session keeps a worktree that its fork uses, and says so', async (t) => {
  const page = await open(t);
  await chooseInMenu(page, 'Delete');
  await page.getByText(/stays, because it is used by: Fork of/).waitFor();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  assert.ok(existsSync(join(session.workspace, 'twice')));
});
