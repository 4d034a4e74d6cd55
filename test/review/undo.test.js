import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { UndoNotes } from '../../src/bridge/undo-notes.ts';
import { clearOfTheLast, contentsOf, folderWith, home, named, reasons, sessionIn } from './rig.js';

async function undoesAndRedoes(work, ...steps) {
  const session = await sessionIn(work.path);
  const before = contentsOf(work.path);
  await session.turn(...steps.map((step) => (typeof step === 'string' ? step : () => step(session))));
  const after = contentsOf(work.path);
  await session.finish();
  await session.undo();
  assert.deepEqual(contentsOf(work.path), before);
  await session.redo();
  assert.deepEqual(contentsOf(work.path), after);
}

test('undo and redo are exact in bytes, modes, links and folders', async () => {
  const files = {
    run: '#!',
    key: 'k',
    'private/note': 'n',
    file: 'f',
    'tree/a/b': 'b',
    empty: '',
    locked: 'l',
    plain: 'p',
  };
  const work = folderWith(
    files,
    'chmod 755 run; chmod 600 key; chmod 700 private; chmod 444 locked; ln -s key link; mkdir bare',
  );
  work.sh("printf '\\0\\377' > binary; git init -q; git add -A; git commit -qm All");
  await clearOfTheLast();
  await undoesAndRedoes(
    work,
    'chmod 644 run; rm -rf key private file tree locked link empty; printf 1 >> binary; chmod 640 plain',
    'mkdir -p file/deep new/deeper; touch file/deep/x new/deeper/y bare/z; echo t > tree; ln -s nowhere key; echo l > link',
  );
});

test('files that git converts or was told not to look at come back as they were on disk', async () => {
  const attributes = '*.txt text=auto\nshout filter=upper\n';
  const work = folderWith(
    {
      '.gitattributes': attributes,
      'dos.txt': 'a\r\nb\r\n',
      shout: 'quiet',
      assumed: '1',
      skipped: '1',
      forced: '1',
      '.gitignore': 'forced',
    },
    "git init -q; git config filter.upper.clean 'tr a-z A-Z'; touch -t 202001010000 *; git add -Af; git commit -qm All",
  );
  work.sh(
    'git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped; echo 2 | tee assumed skipped',
  );
  await undoesAndRedoes(work, 'echo new | tee dos.txt shout assumed skipped forced');
});

test('a sparse checkout and a merge in conflict are no obstacle', async () => {
  const sparse = folderWith({ 'in/a': '1', 'out/b': '1' });
  sparse.sh('git sparse-checkout set --cone --sparse-index in');
  await undoesAndRedoes(sparse, 'echo 2 | tee in/a c');
  const merging = folderWith({ a: '1' });
  merging.sh(
    'git switch -qc side; echo 2 > a; git commit -qam 2; git switch -q main; echo 3 > a; git commit -qam 3; git merge side || :',
  );
  await undoesAndRedoes(merging, 'echo 4 > a');
});

test('an edit of an ignored file is undone, and so is a turn whose repository is gone by then', async () => {
  const work = folderWith({ '.gitignore': '.env', '.env': 'KEY=1', a: 'tracked' });
  await undoesAndRedoes(work, 'echo 2 > a', (session) => session.write('.env', 'KEY=2'));
  const session = await sessionIn(work.path);
  await session.turn('rm .gitignore');
  work.sh('rm -rf .git');
  await session.undo();
  assert.equal(work.read('.gitignore'), '.env');
});

test('new files beside ignored ones are found, also in an ignored folder that has tracked files', async () => {
  const work = folderWith({ '.gitignore': 'build/\n*.o', 'build/deep/kept': '1' });
  work.sh('git add -f build; git commit -qm Kept; mkdir build/deep/cache; touch build/deep/cache/a');
  const session = await sessionIn(work.path);
  await session.turn('echo 2 > build/deep/kept', 'mkdir new; touch new/a.c new/a.o');
  await session.turn('seq 150 | xargs touch; touch new/b.c');
  assert.deepEqual(named(await session.diff(1)), ['modified build/deep/kept', 'added new/a.c']);
  assert.equal((await session.diff(2)).files.length, 151);
});

test('a file that was only ignored before the turn is never taken for a new one', async () => {
  const work = folderWith({ '.gitignore': '.env\ndata/\nsecret', '.env': '1', 'data/a': '1', secret: 'only copy' });
  await clearOfTheLast();
  const session = await sessionIn(work.path);
  await session.turn('echo secret > .gitignore; mv secret moved');
  const undone = await session.undo();
  assert.deepEqual(named(undone), ['modified .gitignore']);
  assert.deepEqual(reasons(undone), ['ignored .env', 'ignored data/a', 'ignored moved', 'ignored secret']);
  assert.deepEqual(['.env', 'data/a', 'moved'].map(work.read), ['1', '1', 'only copy']);
});

test('any commands are undone and redone exactly', async () => {
  const path = fc.constantFrom('a', 'b', 'a/c', 'a/c/d', 'b/e');
  const command = fc.oneof(
    fc.tuple(path, fc.nat(2)).map(([name, text]) => `mkdir -p $(dirname ${name}); echo ${text} >> ${name}`),
    fc
      .tuple(path, fc.constantFrom(600, 644, 755, 664))
      .map(([name, mode]) => `[ -f ${name} ] && chmod ${mode} ${name}`),
    fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
    path.map((name) => `rm -rf ${name}`),
    path.map((name) => `ln -s ../nowhere ${name}`),
  );
  // Folders with nothing in them are in no snapshot.
  const script = fc
    .array(command, { minLength: 2, maxLength: 5 })
    .map(
      (all) =>
        `set +e; exec 2>&-; ${all.join('; ')}; find . -name .git -prune -o -type d -print | sort -r | xargs rmdir; echo $RANDOM >> log`,
    );
  const property = fc.asyncProperty(script, script, fc.boolean(), async (earlier, turn, isCommitted) => {
    const work = folderWith({ a: '0' }, earlier);
    if (isCommitted) work.sh('git init -q; git add -A; git commit -qm All');
    await clearOfTheLast();
    await undoesAndRedoes(work, turn);
  });
  await fc.assert(property, {
    seed: Number(process.env.CHAOS_SEED ?? 1),
    numRuns: Number(process.env.CHAOS_TURNS ?? 8),
  });
});

test('a file that changed since refuses the whole undo, and what a forced one replaces, redo brings back', async () => {
  const work = folderWith({ a: '1', b: '1', other: '1' });
  const session = await sessionIn(work.path);
  await session.turn('echo 2 | tee a b');
  work.sh('echo mine | tee b other');
  const before = contentsOf(work.path);
  assert.deepEqual(
    (await session.undo({ dry_run: true })).conflicts.map(({ path }) => path),
    ['b'],
  );
  await assert.rejects(session.undo(), { code: 'changed_since', message: /b: It has changed since/ });
  assert.deepEqual([contentsOf(work.path), new UndoNotes(session.bridge).list()], [before, []]);
  await session.undo({ force: true });
  assert.deepEqual(['a', 'b', 'other'].map(work.read), ['1', '1', 'mine\n']);
  await assert.rejects(session.undo({ turn: 1 }), { code: 'no_changes' });
  await session.finish();
  await session.redo();
  assert.deepEqual(contentsOf(work.path), before);
});

test('undo writes through no link, and removes no folder that has other files, even if forced', async () => {
  const [work, outside] = [folderWith({ 'd/a': '1', b: '1' }), folderWith({ a: '2\n' }, ':')];
  const session = await sessionIn(work.path);
  await session.turn('echo 2 > d/a; rm b');
  work.sh(`rm -r d; ln -s ${outside.path} d; mkdir b; echo mine > b/mine`);
  await assert.rejects(session.undo({ force: true }), { code: 'changed_since', message: /in its way.*in its way/ });
  assert.deepEqual([outside.read('a'), work.read('b/mine')], ['2\n', 'mine\n']);
});

test('bare undos walk back through the turns that changed files, and redos forward', async () => {
  const work = folderWith({ a: '0\n' });
  const session = await sessionIn(work.path);
  for (const step of ['echo 1 > a', 'true', 'echo 2 > a', 'true']) await session.turn(step);
  const seen = [];
  for (const action of ['undo', 'undo', 'redo', 'redo'])
    seen.push([(await session[action]()).turn, work.read('a')].join(' '));
  assert.deepEqual(seen, ['3 1\n', '1 0\n', '1 1\n', '3 2\n']);
  await assert.rejects(session.redo(), { code: 'no_changes' });
  session.begin();
  await assert.rejects(session.undo(), { code: 'busy' });
});

test("a second session's work in the same folder, and the user's, is no part of a turn", async () => {
  const work = folderWith({ mine: '1' });
  const [first, second] = [await sessionIn(work.path), await sessionIn(work.path)];
  const slow = async () => {
    work.sh('echo 1 > first');
    await clearOfTheLast();
    await second.turn(() => second.write('edited', '2'), 'echo 2 > second', 'echo 2 > un""known');
  };
  await first.turn(
    () => first.call('run_shell_command', { command: 'make' }, slow),
    () => clearOfTheLast().then(() => work.sh('echo 2 > mine')),
  );
  const diff = await first.diff(1);
  assert.deepEqual(named(diff), ['added first', 'added unknown']);
  assert.deepEqual(reasons(diff), ['other edited', 'other mine', 'other second']);
  await assert.rejects(first.undo(), { message: /changed\. unknown: Somebody else may have changed it too[^:]*$/ });
  await first.undo({ force: true });
  assert.deepEqual(['edited', 'second', 'mine'].map(work.read), ['2', '2\n', '2\n']);
  assert.deepEqual(named(await first.diff()), ['modified mine']);
});

test("the user's edit of a file that the turn edits too is not lost", async () => {
  const work = folderWith({ early: '1', late: '1' });
  const session = await sessionIn(work.path);
  const byHand = (command) => () =>
    clearOfTheLast()
      .then(() => work.sh(command))
      .then(clearOfTheLast);
  await session.turn('true', byHand('echo mine > early'), () => session.write('early', '2'));
  await session.undo();
  assert.equal(work.read('early'), 'mine\n');
  await session.turn(() => session.write('late', '2'), byHand('echo mine >> late'));
  await assert.rejects(session.undo(), { code: 'changed_since' });
  for (const [command, name, code] of [
    ['echo 3 > early', 'early', 'changed_since'],
    ['echo 3 > m""ade', 'made', 'changed_since'],
    ['echo 4 > e""arly', 'early', 'no_changes'],
  ]) {
    await session.turn(command, byHand(`echo ${code} >> ${name}`));
    await assert.rejects(session.undo(), { code }, 'and the turn before is not undone in its place');
  }
});

test('a turn whose snapshot failed is not undone from an older one, and neither is the turn before it', async (context) => {
  const work = folderWith({ a: '0' });
  const session = await sessionIn(work.path);
  await session.turn('echo 1 > a');
  work.sh('echo mine > mine');
  const { PATH } = process.env;
  context.after(() => (process.env.PATH = PATH));
  for (const failsAt of ['before', 'after']) {
    session.begin();
    if (failsAt === 'before') process.env.PATH = join(home, 'nothing');
    await session.call('run_shell_command', { command: '' }, () => fs.writeFileSync(work.at(failsAt), ''));
    process.env.PATH = failsAt === 'before' ? PATH : join(home, 'nothing');
    await session.end();
    process.env.PATH = PATH;
    await assert.rejects(session.undo({ force: true }), { code: 'no_snapshot' });
    await assert.rejects(session.diff('last'), { code: 'no_snapshot' });
  }
  await session.turn('echo 4 > b');
  assert.deepEqual(named(await session.undo()), ['deleted b']);
  assert.deepEqual(fs.readdirSync(work.path).sort(), ['.git', 'a', 'after', 'before', 'mine']);
});

test('a turn outlasts a restart of the daemon, and a call that ran unseen leaves it without an undo', async () => {
  const work = folderWith({ a: '0' });
  const session = await sessionIn(work.path);
  const unseen = () => {
    work.sh('echo 1 >> unseen');
    session.record({
      type: 'tool_result',
      call_id: 'unseen',
      tool: 'run_shell_command',
      output: '',
      status: 'ok',
      ran: true,
    });
  };
  await session.turn('echo 1 > a', session.restart, unseen, 'echo 1 > b');
  assert.deepEqual(named(await session.undo()), ['modified a', 'deleted b', 'deleted unseen']);
  await session.turn(unseen, 'echo 2 > a');
  await assert.rejects(session.undo(), { code: 'no_snapshot', message: /daemon was away/ });
});

test('a call that ran unannounced between turns holds up no diff', { timeout: 60_000 }, async () => {
  const work = folderWith({ a: 'a' });
  const session = await sessionIn(work.path);
  await session.turn('echo 2 > a');
  work.sh('touch late');
  session.record({ type: 'tool_result', call_id: 'c', tool: 'run_shell_command', output: '', status: 'ok', ran: true });
  await session.settled();
  assert.deepEqual(named(await session.diff()), ['modified a', 'added late']);
});

for (const next of ['undo', 'redo'])
  test(`an undo that was cut off halfway leaves whole files, and the next ${next} goes all the way`, async (context) => {
    const work = folderWith({ a: 'a', b: 'b', c: 'c' });
    const session = await sessionIn(work.path);
    const before = contentsOf(work.path);
    await session.turn('echo 2 | tee a b c new');
    const after = contentsOf(work.path);
    const real = createRequire(import.meta.url)('node:fs');
    const { renameSync } = real;
    const cut = context.mock.method(real, 'renameSync', (from, to) => {
      if (to === work.at('b')) throw new Error('Killed');
      renameSync(from, to);
    });
    syncBuiltinESMExports();
    await assert.rejects(session.undo(), /Killed/);
    cut.mock.restore();
    syncBuiltinESMExports();
    assert.deepEqual(['a', 'b', 'c'].map(work.read), ['a', '2\n', '2\n']);
    await session[next]();
    assert.deepEqual(contentsOf(work.path), next === 'undo' ? before : after);
  });
