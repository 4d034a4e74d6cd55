import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { changedFiles, recordsOf } from '../../src/lifecycle/review/turns.ts';
import { LIMITS } from '../../src/workspace/snapshots/limits.ts';
import { trimStores } from '../../src/workspace/snapshots/store.ts';
import { caller, clearOfTheLast, contentsOf, folderWith, home, named, reasons, sessionIn } from './rig.js';

function withLimits(context, limits) {
  const usual = { ...LIMITS };
  Object.assign(LIMITS, limits);
  context.after(() => Object.assign(LIMITS, usual));
}

for (const [kind, setUp] of [
  ['a repository', undefined],
  ['a plain folder', ':'],
  ['a repository with no commit', 'git init -q && git add README'],
  ['a split index', 'git init -q && git add -A && git commit -qm All && git update-index --split-index'],
  ['SHA-256', 'git init -q --object-format=sha256 && git add -A && git commit -qm All'],
])
  test(`a turn's diff has what its edits and commands did, in ${kind}`, async () => {
    const work = folderWith({ README: 'one\ntwo\n', 'a.txt': 'a\n', 'd/old': 'long enough\nto be known\n' }, setUp);
    work.sh('echo mine > earlier');
    const session = await sessionIn(work.path);
    await session.turn('rm README; mv d e', () => session.write('a.txt', 'a\nb\n'));
    await session.turn();
    const diff = await session.diff(1);
    assert.deepEqual(
      diff.files.map(({ path, old_path, status, added, removed }) => [status, old_path, path, added, removed]),
      [
        ['deleted', undefined, 'README', 0, 2],
        ['modified', undefined, 'a.txt', 1, 0],
        ['renamed', 'd/old', 'e/old', 0, 0],
      ],
    );
    assert.match(diff.patch.toString(), /^diff --git a\/README b\/README\ndeleted file[^]*\n a\n\+b\n/);
    assert.deepEqual(named(await session.diff('last')), []);
    assert.deepEqual(named(await session.diff()), named(diff));
    await assert.rejects(session.diff(3), { code: 'usage' });
  });

test("the session's work has its commits and edits from outside, and nothing that a merge brought", async () => {
  const main = folderWith({ both: 'a\n\n\n\n\n\n\n\nz\n', theirs: '1' });
  main.sh('git worktree add -q -b task ../task-$(basename $PWD)');
  const path = main.path.replace('work-', 'task-work-');
  const session = await sessionIn(path);
  await session.turn('sed -i.bak s/a/ours/ both; rm both.bak; git commit -qam Ours');
  main.sh('echo 2 > theirs; sed -i.bak s/z/theirs/ both; git commit -qam Theirs');
  await session.turn('git merge -q --no-edit main');
  fs.writeFileSync(join(path, 'by-hand'), 'x\n');
  const linesOf = async () => (await session.diff()).files.map(({ path, added }) => `${path} +${added}`);
  assert.deepEqual(await linesOf(), ['both +1', 'by-hand +1']);
  await session.undo({ turn: 2 });
  assert.deepEqual(
    await linesOf(),
    ['both +2', 'by-hand +1', 'theirs +1'],
    'a merge that is undone reverts their work',
  );
  await session.redo();
  main.sh('git merge -q task');
  assert.deepEqual(await linesOf(), ['both +1', 'by-hand +1']);
  main.sh(`git worktree remove --force ${path}`);
  assert.ok(named(await session.diff()).includes('modified both'));
});

test("git writes nothing into the user's repository, and runs no program that a configuration names", async (context) => {
  const work = folderWith({
    a: 'old',
    b: 'old',
    same: '',
    '.gitattributes': 'a filter=one diff=one\nb filter=Two.x\n',
  });
  work.sh('echo staged > staged; git add staged; git stash -q; echo staged > staged; git add staged');
  work.sh('git init -q sub; echo old > sub/a');
  const ran = join(home, 'ran');
  const keys = 'core.fsmonitor diff.external diff.one.textconv diff.one.command filter.one.clean filter.Two.x.process';
  const config = fs.readFileSync(join(home, '.gitconfig'));
  context.after(() => fs.writeFileSync(join(home, '.gitconfig'), config));
  for (const key of keys.split(' ')) work.sh(`git config --global ${key} 'touch ${ran}; false'`);
  const stamps = () =>
    ['', ...fs.readdirSync(work.at('.git'), { recursive: true })].map((name) => [
      name,
      fs.statSync(work.at(`.git/${name}`)).mtimeMs,
    ]);
  const before = stamps();
  const session = await sessionIn(work.path);
  await session.turn('echo new | tee a b sub/a; touch same');
  assert.deepEqual(named(await session.diff()), ['modified a', 'modified b', 'modified sub/a']);
  await session.undo();
  assert.deepEqual([fs.existsSync(ran), stamps()], [false, before]);
  work.sh('git status || :');
  assert.ok(fs.existsSync(ran), 'plain git does run them');
});

test("a repository's subfolder has only its own changes, and odd names are only names", async () => {
  const names = ['-rf', '--output=x', ':(top)a', ':!a', '*', '[a]', 'a b', 'é 日本', 'new\nline', 'HEAD', '%2e"'];
  const work = folderWith({ top: '1', ...Object.fromEntries(names.map((name) => [`é [b]/${name}`, name])) });
  const before = contentsOf(work.at('é [b]'));
  const session = await sessionIn(work.at('é [b]'));
  await session.turn('for name in ./*; do echo more >> "$name"; done; echo 2 > ../top', () =>
    session.write('../beside', ''),
  );
  const diff = await session.diff(1);
  assert.deepEqual(
    named(diff),
    names.sort().map((name) => `modified ${name}`),
  );
  assert.deepEqual(reasons(diff), [`outside ${work.at('beside')}`]);
  await session.undo();
  assert.deepEqual([contentsOf(work.at('é [b]')), work.read('top')], [before, '2\n']);
});

test('what a background agent does after the turn is a part of it, and what the user does meanwhile is not', async () => {
  const work = folderWith({ mine: '1' });
  const session = await sessionIn(work.path);
  const agent = { agent_id: 'agent', name: 'Agent' };
  await session.turn('echo 1 > first', () => session.record({ type: 'agent_start', ...agent }));
  await session.run('echo 2 > second', 'agent');
  await assert.rejects(session.undo(), { code: 'busy' });
  await clearOfTheLast();
  work.sh('echo 2 > mine');
  await clearOfTheLast();
  await session.write('first', 'again', 'agent');
  session.record({ type: 'agent_end', ...agent });
  await session.settled();
  assert.deepEqual(named(await session.undo()), ['deleted first', 'deleted second']);
  assert.equal(work.read('mine'), '2\n');
});

test('a command is recorded in the repository too once the model has entered a worktree, and not in other worktrees', async () => {
  const work = folderWith({ notes: 'mine' });
  work.sh('for name in own other; do git worktree add -q .qwen/worktrees/$name; done');
  const session = await sessionIn(work.path, work.at('.qwen/worktrees/own'));
  const other = await sessionIn(work.at('.qwen/worktrees/other'));
  await session.turn('rm notes; touch .qwen/worktrees/own/new', () =>
    session.call('run_shell_command', { command: 'make' }, () => other.turn('touch t""heirs')),
  );
  assert.deepEqual(named(await other.undo()), ['deleted theirs']);
  assert.deepEqual(named(await session.undo()), [`added ${work.at('notes')}`, 'deleted new']);
  assert.equal(work.read('notes'), 'mine');
});

test('what is past a limit is named, and undo leaves it', async (context) => {
  withLimits(context, { fileBytes: 100, copiedFiles: 20, copiedBytes: 1000 });
  const work = folderWith({ grows: 'small', 'pkg/a/kept': '1', stored: 'x'.repeat(200) });
  work.sh('seq 200 > shrinks; seq 200 > rests');
  const session = await sessionIn(work.path);
  const many = 'mkdir pkg/a/modules; for n in $(seq 30); do echo $n > pkg/a/modules/$n; done';
  await session.turn(
    `rm stored; seq 200 | tee grows big; echo 1 > shrinks; ${many}; echo 2 | tee pkg/a/kept pkg/a/new`,
  );
  const diff = await session.diff(1);
  assert.deepEqual(named(diff), ['modified pkg/a/kept', 'added pkg/a/new']);
  assert.deepEqual(reasons(diff), [
    'crowded pkg/a/modules/',
    'large big',
    'large grows',
    'large shrinks',
    'large stored',
  ]);
  const { changed_files, changed_files_complete } = await changedFiles(session.bridge, [2], caller);
  assert.deepEqual([changed_files.length, changed_files_complete], [6, false]);
  await session.undo();
  assert.deepEqual(
    [work.read('shrinks'), work.read('pkg/a/modules/30'), work.read('pkg/a/kept')],
    ['1\n', '30\n', '1'],
  );
});

test('the store copies nothing that the repository has, and gives up its oldest turns at its limit', async () => {
  const work = folderWith({}, 'head -c 3000000 /dev/urandom > data; git init -q; git add -A; git commit -qm All');
  const session = await sessionIn(work.path);
  const { store } = recordsOf(session.bridge, process.env);
  const size = () => Number(work.sh(`du -sk ${store.dir}`).split('\t')[0]);
  assert.ok(size() < 500, `${size()} KiB`);
  for (const name of ['one', 'two']) await session.turn(`head -c 1000000 /dev/urandom > ${name}`);
  await session.finish();
  assert.ok(size() < 2500, `${size()} KiB`);
  trimStores([store], 1_500_000);
  await assert.rejects(session.undo({ turn: 1 }), { code: 'no_snapshot', message: /make room/ });
  assert.deepEqual(named(await session.undo({ turn: 2 })), ['deleted two']);
  assert.ok(fs.existsSync(work.at('one')));
});

test('nothing of a home folder is copied', async () => {
  const session = await sessionIn(home);
  await session.turn(() => session.write('.secret', 'new'), 'echo 1 > made');
  await assert.rejects(session.undo(), { code: 'no_snapshot', message: /home folder/ });
  assert.deepEqual(await changedFiles(session.bridge, [2], caller), {
    changed_files: ['.secret'],
    changed_files_complete: false,
  });
  const stored = fs.readdirSync(session.bridge.snapshots, { recursive: true });
  assert.deepEqual(
    stored.filter((path) => /^(scratch|kept\/pack)\/./.test(path)),
    [],
  );
});
