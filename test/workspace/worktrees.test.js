import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isProcessAlive } from '../../src/base/process/pid.ts';
import { Roots } from '../../src/host/roots.ts';
import { Worktrees } from '../../src/host/worktrees.ts';
import { createWorktree } from '../../src/workspace/worktrees/create.ts';
import { worktreeAt } from '../../src/workspace/worktrees/describe.ts';
import { refreshSettings } from '../../src/workspace/worktrees/furnish.ts';
import { isSetupDue, worktreeIn } from '../../src/workspace/worktrees/record.ts';
import { inspectRemoval, removeWorktree } from '../../src/workspace/worktrees/remove.ts';
import { setUp } from '../../src/workspace/worktrees/setup.ts';
import { readFile, writeFile } from '../support/files.js';
import { git, repositoryIn } from '../support/host.js';
import { scratchFolder } from '../support/paths.js';
import { until } from '../support/wait.js';

const nobody = async () => [];
const denying = (...deny) => JSON.stringify({ permissions: { deny } });

async function given(context, files, loose = {}) {
  const env = { HOME: scratchFolder(), PATH: process.env.PATH };
  context.after(() => rmSync(env.HOME, { recursive: true }));
  const shop = await repositoryIn(join(env.HOME, 'my shöp'), files);
  for (const [name, text] of Object.entries(loose)) writeFile(join(shop, name), text);
  return {
    env,
    shop,
    create: (name, more) => createWorktree({ folder: shop, name, ...more }, env),
    losses: async (path) => (await inspectRemoval(path, nobody, env)).losses,
    run(path, command, { signal = new AbortController().signal, staysDue = () => false } = {}) {
      return setUp(path, { commandFor: () => command, onStart() {}, signal, staysDue }, env);
    },
  };
}

test("a worktree lies in qwen's place, within a host's root, and shows in no status", async (t) => {
  const { shop, env, create } = await given(t, { 'web/page.txt': 'a' });
  const host = new Worktrees(await Roots.of([shop], env), env);
  const path = join(shop, '.qwen/worktrees/fix-a');
  assert.deepEqual(await host.create({ repo_path: join(shop, 'web'), branch_name: 'fix-a' }), {
    worktree_path: path,
    branch: 'worktree-fix-a',
    workspace: join(path, 'web'),
  });
  const others = await Promise.all([create('fix/a'), create('fix/a-2', { folder: path })]);
  assert.deepEqual(
    others.map(({ branch }) => branch),
    ['fix/a', 'fix/a-2'],
  );
  assert.equal(new Set([path, ...others.map((other) => other.path)]).size, 3);
  assert.ok(others.every((other) => join(other.path, '..') === join(path, '..')));
  assert.equal(await git(shop, 'status', '--porcelain'), '');
});

test("its base is the branch that it came from, or else the main checkout's", async (t) => {
  const { shop, env, create } = await given(t);
  await git(shop, 'branch', 'release');
  const [first, second] = [await create('one'), await create('two', { base: 'release' })];
  const old = `${shop}-worktrees/old`;
  await git(shop, 'worktree', 'add', '-b', 'old', old);
  await git(shop, 'switch', '--create', 'other');
  for (const facts of [
    { path: first.path, branch: 'worktree-one', base: 'main' },
    { path: second.path, branch: 'worktree-two', base: 'release' },
    { path: old, branch: 'old', base: 'other' },
  ])
    assert.deepEqual([await worktreeAt(facts.path, env), worktreeIn(facts.path)], [facts, facts]);
  assert.deepEqual([await worktreeAt(shop, env), worktreeIn(shop)], [undefined, null]);
  await removeWorktree({ path: old, branch: 'old' }, nobody, env);
  assert.ok(!existsSync(old));
});

test("it gets qwen's files and the ignored ones that are named, and these are no loss until they change", async (t) => {
  const ignored = { '.qwen/settings.json': denying('Bash(rm *)'), '.env': 'A=1', 'certs/a b.pem': 'a', 'big.log': 'a' };
  const { shop, create, losses } = await given(
    t,
    { '.gitignore': '.qwen/\n.env*\ncerts/\n*.log\n', '.worktreeinclude': '\uFEFF.env*\r\ncerts/\r\ndraft.txt\r\n' },
    { ...ignored, 'QWEN.md': 'Be brief.', 'draft.txt': 'a', '../shared': 'B=2' },
  );
  symlinkSync('../shared', join(shop, '.env.shared'));
  const { path } = await create('fix');
  const names = [...Object.keys(ignored), 'QWEN.md', 'draft.txt'];
  assert.deepEqual(
    names.filter((name) => !existsSync(join(path, name))),
    ['big.log', 'draft.txt'],
  );
  assert.equal(readlinkSync(join(path, '.env.shared')), join(shop, '../shared'));
  assert.equal(await git(path, 'status', '--porcelain'), '');
  assert.equal(await git(shop, 'status', '--porcelain'), '?? QWEN.md\n?? draft.txt');
  writeFile(join(path, '.qwen/settings.json'), { ...JSON.parse(ignored['.qwen/settings.json']), $version: 4 });
  assert.deepEqual(await losses(path), []);

  for (const name of ['.env', 'certs/new.pem', 'QWEN.md']) writeFile(join(path, name), 'Mine.');
  writeFile(join(shop, '.qwen/settings.json'), denying('Bash'));
  writeFile(join(shop, 'QWEN.md'), 'Be kind.');
  await refreshSettings(path);
  assert.deepEqual(
    ['.qwen/settings.json', 'QWEN.md'].map((name) => readFile(join(path, name))),
    [denying('Bash'), 'Mine.'],
  );
  assert.deepEqual(await losses(path), ['.env (ignored)', 'QWEN.md (ignored)', 'certs/ (ignored)']);
});

test('a rule that is not committed yet holds too, and stays out of its commits', async (t) => {
  const settings = '.qwen/settings.json';
  const { create, losses } = await given(t, { [settings]: denying() }, { [settings]: denying('Bash') });
  const { path } = await create('fix');
  assert.deepEqual(
    [readFile(join(path, settings)), await git(path, 'status', '--porcelain'), await losses(path)],
    [denying('Bash'), '', []],
  );
});

test('the set-up runs once, and only what was added to its results is a loss', async (t) => {
  const { create, run, losses } = await given(t, { '.gitignore': 'node_modules\ndata\nruns\n' });
  const { path } = await create('fix');
  const command = 'mkdir node_modules data; touch node_modules/a data/seed; echo run >> runs; exit 3';
  assert.deepEqual((await Promise.all([run(path, command), run(path, command)])).sort(), [0, 3]);
  assert.deepEqual([readFile(join(path, 'runs')), isSetupDue(path), await losses(path)], ['run\n', false, []]);
  for (const name of ['node_modules/.cache/a', 'data/results']) writeFile(join(path, name), 'a');
  assert.deepEqual(await losses(path), ['data/ (ignored)']);
});

test('a set-up that is stopped leaves no process, and is due again', async (t) => {
  const { create, run } = await given(t);
  const { path } = await create('fix');
  const stop = new AbortController();
  const running = run(path, 'sleep 600 & echo $! > pid; wait', { signal: stop.signal, staysDue: () => true });
  const pid = await until(() => Number(readFile(join(path, 'pid'))));
  stop.abort();
  assert.deepEqual([await running, isSetupDue(path)], [undefined, true]);
  await until(() => !isProcessAlive(pid));
});

test('submodules are filled with no network, and only their own work is a loss', async (t) => {
  const { shop, env, create, losses } = await given(t);
  const library = await repositoryIn(join(env.HOME, 'library'));
  await git(shop, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'lib');
  await git(shop, 'commit', '--message=Add');
  rmSync(library, { recursive: true });
  const [clean, worked] = [await create('clean'), await create('worked')];
  assert.equal(await git(join(clean.path, 'lib'), 'remote', 'get-url', 'origin'), library);
  await removeWorktree(clean, nobody, env);
  await git(join(worked.path, 'lib'), 'commit', '--allow-empty', '--message=Mine');
  await git(worked.path, 'commit', '--all', '--message=Move');
  assert.deepEqual(await losses(worked.path), ["lib/ (a submodule's own work)"]);
  assert.equal((await create('inner', { folder: join(shop, 'lib') })).path, join(shop, 'lib/.qwen/worktrees/inner'));
});

test('what stands in the way is cleared or named, and a failure leaves nothing', async (t) => {
  const { shop, env, create } = await given(t);
  const { path } = await create('fix/a');
  await assert.rejects(create('fix/a'), /fix\/a exists already/);
  await assert.rejects(create('fix/a/b'), /fix\/a leaves no room/);
  await assert.rejects(create('fix/a', { isExistingBranch: true }), /checked out in/);
  for (const name of ['two words', '--force', '@{-1}']) await assert.rejects(create(name), /cannot name/);
  await assert.rejects(create('other', { base: 'nowhere' }), /no branch or commit "nowhere"/);
  rmSync(path, { recursive: true });
  assert.equal((await create('fix/a', { isExistingBranch: true })).path, path);

  const hook = join(shop, '.git/hooks/post-checkout');
  writeFile(hook, '#!/bin/sh\necho "no lfs here" >&2; exit 2\n');
  chmodSync(hook, 0o755);
  await assert.rejects(create('hooked'), /post-checkout hook failed: no lfs here/);
  assert.deepEqual([existsSync(join(path, '../hooked')), await git(shop, 'branch', '--list', '*hooked')], [false, '']);

  const folder = join(env.HOME, 'new');
  mkdirSync(folder);
  await assert.rejects(create('first', { folder }), /not a git repository/);
  await git(folder, 'init');
  await assert.rejects(create('first', { folder }), { hint: 'Make a first commit.' });
});
