// Diffs, undo and redo from the command line, with a real qwen.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { git, repositoryIn } from '../../support/host.js';
import { calls, shell, textOf, tool } from '../../support/model.js';
import { gate, until } from '../../support/wait.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';

let world, session;
before(async () => {
  world = await createWorld();
  await repositoryIn(world.workspace, { README: 'one\ntwo\n', 'a.txt': 'a\n' });
  // With no policy, a prompt's hook has no other reason to ask the daemon.
  session = await world.start(['--yolo', '--policy', 'off']);
});
after(() => world.close());

const at = (name) => join(world.workspace, name);
const write = (name, content) => calls(tool('write_file', { file_path: at(name), content }));
const run = (...steps) => world.json(['send', session.id, '--wait', world.model.script(...steps)]);
const promptsOf = (word) => world.model.asked(word)[0].messages.map(textOf).join('\n');

test('a turn is shown, undone and redone, and the model is told once', async () => {
  const turn = await run(calls(shell('rm README')), write('new.txt', 'new\n'));
  assert.deepEqual([turn.changed_files, turn.changed_files_complete], [['README', 'new.txt'], true]);
  const { files, patch } = await world.json(['diff', '--turn', 'last']);
  assert.deepEqual(files, [
    { path: 'README', status: 'deleted', added: 0, removed: 2 },
    { path: 'new.txt', status: 'added', added: 1, removed: 0 },
  ]);
  assert.equal((await world.cli(['diff'], { stripFinalNewline: false })).stdout, patch);

  writeFile(at('new.txt'), 'mine\n');
  const refused = await world.cli(['undo']);
  assert.deepEqual([refused.exitCode, existsSync(at('README'))], [1, false]);
  assert.match(refused.stderr, /new\.txt: It has changed since.*--force/);
  assert.match((await world.cli(['undo', '--force'])).stdout, /^added +\+2 -0 +README\ndeleted +\+0 -1 +new\.txt$/);
  assert.equal(await git(world.workspace, 'status', '--porcelain'), '');

  for (const word of ['First after.', 'Second after.']) await session.ask(word);
  assert.equal(promptsOf('Second after.').match(/The user has undone[^]*?- README \(added\)/g).length, 1);
  assert.deepEqual(
    session.journal('notice').map(({ title }) => title),
    ['The changes of turn 1 were undone'],
  );
  assert.equal((await world.json(['redo'])).turn, 1);
  assert.equal(readFile(at('new.txt')), 'mine\n');
});

test("a background agent's work belongs to the turn that began it, and what qwen makes of its report to the next", async () => {
  const held = gate();
  const sequel = world.model.script(calls(shell('touch by-qwen.txt')), { say: 'All is taken in.' });
  const task = world.model.script({ say: [() => held, 'Writing.'], ...write('by-agent.txt', 'x\n') }, { say: sequel });
  await run(calls(tool('agent', { description: 'Write', prompt: task, run_in_background: true })));
  const turn = session.journal('turn_start').length;
  held.open();
  await until(
    () => session.journal('assistant_message').at(-1).text === 'All is taken in.' && session.peek().status === 'idle',
  );
  const pathsIn = async (number) => (await world.json(['diff', '--turn', `${number}`])).files.map(({ path }) => path);
  assert.deepEqual([await pathsIn(turn), await pathsIn(turn + 1)], [['by-agent.txt'], ['by-qwen.txt']]);
});

test('an undo of a stopped session that is killed halfway is finished by the next', async () => {
  await run(calls(shell('mkdir many; cd many; seq 1500 | xargs touch')));
  await run(calls(shell('rm -r many')));
  await session.stop();
  const killed = world.cli(['undo']);
  await until(() => existsSync(at('many')), { everyMs: 1 });
  killed.kill('SIGKILL');
  await killed;
  // On a busy machine the kill can come too late, and the turn is then undone already.
  await world.cli(['undo', '--turn', `${session.journal('turn_start').length}`]);
  assert.equal(readdirSync(at('many')).length, 1500);
});
