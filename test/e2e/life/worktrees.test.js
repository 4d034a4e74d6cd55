import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { isProcessAlive } from '../../../src/base/process/pid.ts';
import { git, hostedWorld, repositoryIn } from '../../support/host.js';
import { calls, shell, textOf, tool } from '../../support/model.js';
import { COMPOSER_WORDS } from '../../support/terminal.js';
import { eventually, until } from '../../support/wait.js';
import { readFile, writeFile } from '../../support/world.js';

/** It goes on once the file `go` is beside the repository, and exits with the code in that. */
const SETUP = `echo $$ > pid; echo fetching packages; until [ -s ~/code/go ]; do sleep 0.1; done
mkdir node_modules; cp .env node_modules/seen; exit $(cat ~/code/go)`;

let world, shop;
before(async () => {
  world = await hostedWorld();
  shop = await repositoryIn(world.folder('shop'), {
    '.gitignore': '.env\nnode_modules\npid\n/.qwen/settings.json\n',
    '.worktreeinclude': '.env\n',
    'private.txt': 'The private words.',
  });
  writeFile(join(shop, '.env'), 'COLOUR=green\n');
  writeFile(join(shop, '.qwen/settings.json'), { permissions: { deny: ['Read(./private.txt)'] } });
  writeFile(join(world.home, '.config/omni-qwen/policies.yaml'), [
    { argument: 'file_path', pattern: `^${shop}/\\.env$`, action: 'deny', reason: 'It holds keys.' },
  ]);
  const config = { host: { roots: [shop] }, worktrees: { setup: { '~/code/shop': SETUP } } };
  writeFile(join(world.home, '.config/omni-qwen/config.yaml'), config);
});
after(() => world.close());

const letSetup = (exitCode) => writeFile(join(world.code, 'go'), exitCode);
const pathOf = (name) => join(shop, '.qwen/worktrees', name);
const reading = (folder) =>
  calls(tool('read_file', { file_path: join(folder, 'private.txt') }), shell(`cat ${folder}/node_modules/seen`));
function assertReadyAndRuled() {
  const results = world.model.requests.flatMap(({ messages }) => messages.filter(({ role }) => role === 'tool'));
  assert.match(results.slice(-2).map(textOf).join(), /COLOUR=green/);
  assert.doesNotMatch(results.map(textOf).join(), /The private words/);
}
const isSettingUp = async (id) => /set-up: fetching packages/.test((await world.json(['status', id])).waiting_on);
const noticesOf = (session) => session.journal('notice').map(({ title, text }) => `${title}\n${text}`);

test("a page's worktree is set up before the model works, also after a stop, and has the project's rules", async () => {
  const path = pathOf('web');
  const { id } = await world.create(shop, { git: { branch_name: 'web' } });
  await until(() => isSettingUp(id));
  const pid = Number(readFile(join(path, 'pid')));
  await world.json(['stop', id]);
  await until(() => !isProcessAlive(pid));

  const word = world.model.script(reading(path));
  await world.web(id).send(word);
  await until(() => isSettingUp(id));
  assert.equal(world.model.asked(word).length, 0);
  letSetup('0');
  const session = world.session(await world.json(['status', id]));
  await session.turnOver(word);
  assertReadyAndRuled();
  assert.match(noticesOf(session).at(-1), /set-up took[^]*fetching packages/);
  const copy = world.model.script(calls(tool('read_file', { file_path: join(path, '.env') })));
  await session.ask(copy);
  assert.match(textOf(world.model.asked(copy).at(-1).messages.at(-1)), /It holds keys/);
  assert.deepEqual((await session.status()).worktree, { path, branch: 'worktree-web', base: 'main' });
  await session.web.call('DELETE', '?delete_branch=true');
  await until(() => !existsSync(path));
});

test('an interrupt skips the set-up, and qwen starts', async () => {
  letSetup('');
  const { id } = await world.create(shop, { git: { branch_name: 'slow' } });
  await until(() => isSettingUp(id));
  await world.json(['interrupt', id]);
  const session = await world.idle(id);
  assert.match(noticesOf(session).at(-1), /set-up was skipped/);
  await session.stop();
});

test('--worktree shows the set-up in the terminal, and qwen starts after its failure', async () => {
  letSetup('');
  const terminal = await world.terminal(['--worktree', 'shell', '--title', 'Shell'], { cwd: shop });
  await terminal.sees(/Setting up the worktree[^]*^fetching packages/m);
  letSetup('7');
  await terminal.sees(COMPOSER_WORDS);
  await terminal.sees('set-up failed');
  const session = await world.idle('Shell');
  assert.match(noticesOf(session).at(-1), /failed with exit code 7[^]*fetching packages/);
  assert.equal((await session.status()).worktree.path, pathOf('shell'));
  await eventually(async () => assert.equal((await session.web.snapshot()).workspace, pathOf('shell')));
  assert.equal(await git(shop, 'status', '--porcelain'), '');
  await session.stop();
});

test("the model's own worktree is whole when it enters, with no policy too, and so is a sub-agent's", async () => {
  letSetup('0');
  const session = await world.start(['-y', '--policy', 'off'], { cwd: shop });
  assert.equal(session.worktree, null);
  const task = world.model.script(calls(shell('cat node_modules/seen; pwd')), { say: 'Seen.' });
  const agent = { description: 'Look', prompt: task, subagent_type: 'general-purpose', run_in_background: false };
  await session.ask(world.model.script(calls(tool('agent', { ...agent, isolation: 'worktree' }))));
  assert.match(textOf(world.model.asked(task).at(-1).messages.at(-1)), /COLOUR=green\n.*\/worktrees\/agent-/);

  const finding = calls(tool('tool_search', { query: 'select:enter_worktree' }));
  const entering = calls(tool('tool_call', { name: 'enter_worktree', arguments: { name: 'own' } }));
  await session.ask(world.model.script(finding, entering, reading(pathOf('own'))));
  assertReadyAndRuled();
  assert.equal((await session.status()).worktree.branch, 'worktree-own');
  assert.equal(await git(shop, 'status', '--porcelain'), '');
});
