import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { Checkout } from '../../../src/workspace/finish/checkout.ts';
import { isMerged, planMerge } from '../../../src/workspace/finish/merge-plan.ts';
import { merge } from '../../../src/workspace/finish/merge.ts';
import { given, script } from './given.js';

const BRANCHES = { branch: 'fix', base: 'main' };
const mergeOf = ({ checkout }, options) => merge(checkout, BRANCHES, { conflictHint: (text) => text, ...options });

async function assertRefused({ main, fix }, reason, options) {
  const before = await main.state();
  await assert.rejects(mergeOf(fix, options), reason);
  assert.deepEqual(await main.state(), before);
}

test("two merges at once make one, beside the user's other changes", async (t) => {
  const { main, fix } = await given(t);
  await fix.save({ 'a.js': 'fix\n' });
  await main.save({ 'b.js': 'main\n' });
  main.write({ 'c.js': 'mine\n', 'notes.txt': '' });
  const both = await Promise.all([mergeOf(fix), mergeOf(fix)]);
  assert.deepEqual(both.map(({ already_merged }) => already_merged).sort(), [false, true]);
  assert.equal(await main.git('log', '-1', '--format=%an %s'), "Ada Merge branch 'fix'");
  assert.equal(await main.git('status', '--short'), ' M c.js\n?? notes.txt');
});

test('conflicts, markers and uncommitted work are named, and nothing changes', async (t) => {
  const sides = await given(t);
  const { main, fix } = sides;
  await fix.save({ 'a.js': 'fix\n', 'ö 1': 'fix\n' });
  await main.save({ 'a.js': 'main\n', 'ö 1': 'main\n' });
  assert.deepEqual((await planMerge(fix.checkout, BRANCHES)).conflicts, ['a.js', 'ö 1']);
  await assertRefused(sides, { code: 'conflict', hint: /git merge main/ });
  await assert.rejects(fix.git('merge', 'main'));
  await assertRefused(sides, /fix is in the middle of a merge/);
  fix.write({ 'ö 1': 'both\n' });
  await fix.git('commit', '--all', '--no-edit');
  await assertRefused(sides, /markers are left in a\.js\./);
  await fix.save({ 'a.js': 'both\n' });
  fix.write({ 'scratch.txt': '' });
  await assertRefused(sides, /not committed: scratch\.txt/);
  assert.equal((await mergeOf(fix, { leavesUncommitted: true })).commit, await fix.git('rev-parse', 'HEAD'));
});

test('nothing in the main checkout is overwritten or swept in, also if it is ignored', async (t) => {
  const sides = await given(t);
  const { main, fix } = sides;
  await fix.save({ 'a.js': 'fix\n', '.env': 'fix\n', build: 'a file\n', 'docs/one': '' });
  await main.save({ 'b.js': 'main\n' });
  main.write({ 'a.js': 'mine\n', '.env': 'mine\n', 'build/out': '', docs: '' });
  await assertRefused(sides, /overwrite .*: a\.js, \.env, build\/out, docs\./);
  await main.git('stash', '--all');
  main.write({ 'c.js': 'staged\n' });
  await main.git('add', 'c.js');
  await assertRefused(sides, /staged .*: c\.js/);
  await main.git('switch', '--create', 'other');
  await main.git('commit', '--message=Other');
  await main.git('switch', 'main');
  await main.git('merge', '--no-ff', '--no-commit', 'other');
  await assertRefused(sides, /shop is in the middle of a merge/);
});

test('a hook that fails, even after an edit, leaves the main checkout as it was', async (t) => {
  const sides = await given(t);
  const { main, fix, hook } = sides;
  await fix.save({ 'a.js': 'fix\n', 'new/file': '' });
  await main.save({ 'b.js': 'main\n' });
  main.write({ 'c.js': 'mine\n' });
  for (const name of ['pre-merge-commit', 'pre-commit']) hook(name, `echo more >> a.js; echo ${name} says no; exit 1`);
  await assertRefused(sides, /pre-merge-commit says no/);
  await assertRefused(sides, /pre-commit says no/, { squashAs: 'Fix it' });
  assert.ok(!['SQUASH_MSG', 'MERGE_MSG'].some((name) => existsSync(join(main.path, '.git', name))));
});

test('a squash reaches a base that is not checked out, and counts as merged until the branch moves', async (t) => {
  const { main, fix } = await given(t);
  await fix.save({ 'a.js': '1\n' }, 'One');
  await fix.save({ 'a.js': '2\n' }, 'Two');
  await main.git('switch', '--create', 'elsewhere');
  const before = await main.state();
  await mergeOf(fix, { squashAs: 'Count' });
  assert.deepEqual(await main.state(), before);
  assert.equal(await main.git('log', '--format=%B', 'elsewhere..main'), 'Count\n\n- One\n- Two\n');
  assert.equal((await main.git('worktree', 'list')).split('\n').length, 2);
  await main.git('switch', 'main');
  await main.save({ 'a.js': '3\n' });
  assert.ok(await isMerged(fix.checkout.git, BRANCHES));
  await fix.save({ 'b.js': 'more\n' });
  assert.ok(!(await isMerged(fix.checkout.git, BRANCHES)));
});

test('a git that cannot find conflicts ahead says what to do', async (t) => {
  const { env, fix } = await given(t);
  await fix.save({ 'a.js': 'fix\n' });
  const { stdout: real } = await execa('sh', ['-c', 'command -v git']);
  const older = `case "$*" in *merge-tree*) exit 129;; *version) echo git version 2.34.1;; *) exec ${real} "$@";; esac`;
  script(join(env.HOME, 'bin/git'), older);
  const checkout = await Checkout.at(fix.path, { ...env, PATH: `${env.HOME}/bin:${env.PATH}` });
  await assert.rejects(mergeOf({ checkout }), { message: /needs git 2\.38/, hint: /git merge fix/ });
});
