import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launchBrowser, newPage, signIn, snap } from '../../support/browser.js';
import { git, hostedWorld, repositoryIn } from '../../support/host.js';
import { until } from '../../support/wait.js';
import { writeFile } from '../../support/world.js';
import { tracesOf, wakeAndAsk } from './support.js';

let world, shop, source;
before(async () => {
  world = await hostedWorld();
  shop = await repositoryIn(world.folder('shop'), { '.gitignore': '.env\n' });
  const { id } = await world.create(shop, { git: { branch_name: 'fix' }, title: 'The fix' });
  source = await wakeAndAsk(world, id, 'begin');
});
after(() => world.close());

const deleteWithWorktree = (id) => world.web(id).call('DELETE', '?delete_branch=true');

test('deleting a fork with its worktree leaves that to its source', async () => {
  const { id } = await source.web.call('POST', '/fork', {});
  assert.match((await deleteWithWorktree(id)).note, /used by: The fix/);
  assert.equal(await git(source.workspace, 'branch', '--show-current'), 'worktree-fix');
});

test('a session that a terminal began there keeps the worktree too, and its terminal is told of its deletion', async () => {
  const terminal = await world.terminal(['--title', 'By hand'], { cwd: source.workspace });
  await terminal.sees('connected');
  assert.deepEqual((await source.web.call('GET', '/worktree')).worktree.used_by, ['By hand']);
  const { id } = await world.json(['status', 'By hand']);
  await world.web(id).call('DELETE', '');
  await terminal.sees('The session was deleted.');
  assert.deepEqual([await terminal.exitCode(), tracesOf(world, id)], [0, []]);
});

test('the page names what git cannot bring back, and deletes it only after a yes', async (t) => {
  for (const name of ['.env', 'notes.txt']) writeFile(join(source.workspace, name), 'An hour of work.');
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await signedInPage(browser);
  await page.getByLabel('Session actions').click();
  await page.getByRole('button', { name: 'Delete' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Also remove its worktree').check();
  assert.deepEqual(await dialog.getByRole('listitem').allTextContents(), ['notes.txt (untracked)', '.env (ignored)']);
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await snap(page, 'delete-losses');
  assert.equal((await source.status()).status, 'idle');

  await dialog.getByLabel('Delete these too').check();
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await dialog.waitFor({ state: 'detached' });
  await until(() => !existsSync(source.workspace));
  assert.deepEqual([await world.json(['ls']), tracesOf(world, source.id)], [[], []]);
});

async function signedInPage(browser) {
  const page = await newPage(browser, 390, 760);
  const { ticket } = await world.call('POST', '/auth/ticket');
  await signIn(page, `${world.server.url}/c/${source.id}?t=${ticket}`);
  return page;
}
