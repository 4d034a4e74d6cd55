import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { Checkout } from '../../../src/workspace/finish/checkout.ts';
import { commit } from '../../../src/workspace/finish/commit.ts';
import { writeFile } from '../../support/files.js';
import { git } from '../../support/host.js';
import { given } from './given.js';

const all = () => true;

test("a commit takes only the wanted files, whatever their names, under the user's name and signature", async (t) => {
  const { env, main } = await given(t);
  const key = join(env.HOME, 'key');
  const signer = writeFile(key, '#!/bin/sh\ncat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho signed\n');
  await execa('chmod', ['+x', signer]);
  await main.git('config', 'gpg.program', signer);
  await main.git('config', 'commit.gpgSign', 'true');
  const own = ['*.js', '-n ö.txt', 'a.js', 'c.js', 'new/:x'];
  main.write({ 'b.js': 'staged\n' });
  await main.git('add', 'b.js');
  main.write({ ...Object.fromEntries(own.map((name) => [name, 'own\n'])), 'b.js': 'later\n', 'mine.js': '' });
  rmSync(join(main.path, 'c.js'));
  const made = await commit(main.checkout, '--amend\n\n# A heading', (path) => own.includes(path));
  assert.deepEqual(
    made.files.map(({ path }) => path),
    own,
  );
  assert.deepEqual([made.message, made.files[3].status], ['--amend\n\n# A heading', 'deleted']);
  assert.match(await main.git('cat-file', 'commit', 'HEAD'), /author Ada[^]*gpgsig signed/);
  assert.equal(await main.git('status', '--short'), 'MM b.js\n?? mine.js');
  assert.equal(await main.git('show', ':b.js'), 'staged');
});

test("a failing hook's output is shown and the index is as it was, and what a hook formats is committed", async (t) => {
  const { fix, hook } = await given(t);
  fix.write({ 'b.js': 'staged\n' });
  await fix.git('add', 'b.js');
  fix.write({ 'a.js': 'x\n', 'b.js': 'later\n', 'new.js': 'x\n' });
  const before = await fix.state();
  hook('pre-commit', "git diff --cached --name-only -- '*.js'; echo lint failed >&2; exit 1");
  await assert.rejects(commit(fix.checkout, 'Fix', all), /a\.js\nb\.js\nnew\.js\nlint failed/);
  assert.deepEqual(await fix.state(), before);
  hook('pre-commit', 'echo formatted > a.js; git add a.js');
  await commit(fix.checkout, 'Fix', all);
  assert.deepEqual([await fix.git('show', 'HEAD:a.js'), await fix.git('status', '--short')], ['formatted', '']);
});

test('of two commits at once one is made', async (t) => {
  const { fix } = await given(t);
  fix.write({ 'new.js': 'x\n' });
  const results = await Promise.allSettled([1, 2].map(() => commit(fix.checkout, 'Fix', all)));
  assert.deepEqual(results.map(({ reason }) => reason?.code).sort(), ['no_changes', undefined]);
});

test('a merge is concluded only once its conflicts are resolved and its markers are gone', async (t) => {
  const { main, fix } = await given(t);
  await main.save({ 'a.js': 'main\n' });
  await fix.save({ 'a.js': 'fix\n' });
  await assert.rejects(fix.git('merge', 'main'));
  await assert.rejects(commit(fix.checkout, 'Merge', all), /still in conflict: a\.js/);
  await fix.git('add', 'a.js');
  await assert.rejects(commit(fix.checkout, 'Merge', all), /markers are left in a\.js/);
  fix.write({ 'a.js': 'Heading\n=======\n' });
  await assert.rejects(
    commit(fix.checkout, 'Merge', () => false),
    /middle of a merge/,
  );
  await commit(fix.checkout, 'Merge', all);
  assert.equal(await fix.git('rev-parse', 'HEAD^2'), await main.git('rev-parse', 'HEAD'));
});

test('a first commit is made, and a file that was only untracked stays so', async (t) => {
  const { env, fix } = await given(t);
  const folder = join(env.HOME, 'new');
  writeFile(join(folder, 'one'), '1');
  await git(folder, 'init');
  const { files } = await commit(await Checkout.at(folder, env), 'Begin', all);
  assert.deepEqual(files, [{ path: 'one', status: 'added' }]);

  await fix.save({ '.env': 'SECRET=1\n' });
  await fix.git('rm', '--cached', '.env');
  fix.write({ 'a.js': 'x\n' });
  await commit(fix.checkout, 'Forget the secret', all);
  assert.equal(await fix.git('ls-tree', '--name-only', 'HEAD', '.env'), '');
  assert.equal(await fix.git('status', '--short', '--ignored'), '!! .env');
});
