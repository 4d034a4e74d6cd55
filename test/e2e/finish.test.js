// Commit, push, merge and archive from the command line.
// Runs: more on built-in, release on omnigent.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { git, repositoryIn } from '../support/host.js';
import { calls, shell } from '../support/model.js';
import { gate, until } from '../support/wait.js';
import { createWorld, readFile, writeFile } from '../support/world.js';

let world;
before(async () => {
  world = await createWorld();
  writeFile(join(world.home, '.gitconfig'), '[user]\nname = Ada\nemail = ada@example.com\n');
});
after(() => world?.close());

const repository = (name) => repositoryIn(join(world.workspace, name), { 'a.txt': 'a\n', 'b.txt': 'b\n' });
const run = (session, command) => session.ask(world.model.script(calls(shell(command))));
const refusal = async (...args) => JSON.parse((await world.cli([...args, '--json'])).stdout).error;

test("in a shared checkout only the session's files are committed, and not during a turn or by the model", async () => {
  const main = await repository('shared');
  const session = await world.start(['--yolo', '--title', 'fix the total'], { cwd: main });
  const { id } = session;
  writeFile(join(main, 'b.txt'), 'mine\n');
  await git(main, 'add', 'b.txt');
  const tried = `for c in commit push merge archive; do ${process.execPath} ${world.command} $c ${id} --json & done; wait`;
  const events = await run(session, `echo own > own.txt; ${tried}`);
  assert.equal(events.find(({ type }) => type === 'tool_result').output.match(/"not_allowed"/g).length, 4);
  const held = gate();
  const word = world.model.script({ say: ['It adds up', held, ' now.\n\n```js\n1\n```\n\nAnything else?'] });
  await session.web.send(word);
  await until(() => session.peek().status === 'running');
  assert.equal((await refusal('commit')).code, 'busy');
  held.open();
  await world.json(['wait', id]);

  const { files, message } = await world.json(['commit']);
  assert.deepEqual([files, message], [[{ path: 'own.txt', status: 'added' }], 'Fix the total\n\nIt adds up now.']);
  assert.equal(await git(main, 'status', '--short'), 'M  b.txt');
  writeFile(join(main, 'own.txt'), 'Mine now.\n');
  assert.equal((await refusal('commit', id)).code, 'no_changes');
  await world.json(['undo', id, '--force']);
  assert.deepEqual((await world.json(['commit', id])).files, [{ path: 'own.txt', status: 'deleted' }]);
  assert.equal((await refusal('merge', id)).code, 'no_worktree');
  assert.deepEqual(await world.json(['archive', id]), { session_id: id, worktree: null });
  assert.match((await world.cli(['ls'])).stdout, /archived/);
  assert.equal((await session.web.snapshot()).archived, true);
});

test('a worktree is pushed, squashed and archived, and a resume makes it again', async () => {
  const main = await repository('shop');
  const session = await world.start(['--yolo', '--worktree', 'cart'], { cwd: main });
  const { id } = session;
  const worktree = join(main, '.qwen/worktrees/cart');
  await run(session, 'echo cart > a.txt');
  assert.equal((await refusal('merge', id)).code, 'uncommitted');
  const { branch } = await world.json(['commit', id, '-m', 'Mend the cart']);
  await git(world.root, 'init', '--bare', 'remote.git');
  await git(main, 'remote', 'add', 'origin', join(world.root, 'remote.git'));
  assert.equal((await world.json(['push', id])).branch, branch);
  assert.match((await world.cli(['merge', id, '--squash'])).stdout, /^Merged .* into main/);
  assert.equal(await git(main, 'log', '-1', '--format=%s'), 'Mend the cart');

  writeFile(join(worktree, 'notes.txt'), 'Only here.');
  assert.match((await refusal('archive', id)).message, /bring back: notes\.txt \(untracked\)\.$/);
  assert.equal((await session.status()).status, 'idle');
  const archived = await world.json(['archive', id, '--force']);
  assert.deepEqual(archived.worktree, { path: worktree, branch, removed: true, branch_deleted: true, used_by: [] });
  assert.ok(!existsSync(worktree));
  assert.equal((await refusal('commit', id)).code, 'bad_file');
  await git(main, 'worktree', 'add', '-b', 'another', worktree);
  for (const args of [['--detach', '--resume'], ['commit'], ['undo']])
    assert.match((await refusal(...args, id)).message, /another task's now/);
  await git(main, 'worktree', 'remove', worktree);

  const resumed = await world.start(['--resume', id]);
  assert.deepEqual([resumed.workspace, resumed.archived], [worktree, false]);
  await run(resumed, 'echo again >> a.txt');
  assert.deepEqual(
    [worktree, main].map((folder) => readFile(join(folder, 'a.txt'))),
    ['cart\nagain\n', 'cart\n'],
  );
  assert.match(JSON.stringify(world.model.requests.at(-1).messages), /echo cart/);
  assert.equal((await resumed.web.snapshot()).archived, false);
});
