import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { execa } from 'execa';
import { calls, shell, textOf, tool } from '../../support/model.js';
import { addStockPolicy } from '../../support/policies.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';

let world, session;
before(async () => {
  world = await createWorld();
  session = await world.start(['--yolo']);
});
after(() => world.close());

const pathOf = (name) => join(world.workspace, name);
const write = (name) => tool('write_file', { file_path: pathOf(name), content: 'written' });
const read = (name) => tool('read_file', { file_path: pathOf(name) });
const lastResult = () => textOf(world.model.requests.at(-1).messages.findLast(({ role }) => role === 'tool'));
const run = (...list) => session.ask(world.model.script(...list.map((call) => calls(call))));

async function install(context, handler, params) {
  const { id } = await addStockPolicy(world.server, session.id, handler, params);
  context.after(() => session.web.call('DELETE', `/policies/${id}`));
}

/** Makes a call that must raise a card, and answers it. */
async function runAnswering(call, action) {
  const word = world.model.script(calls(call));
  await session.web.send(word);
  const [card] = await session.web.awaitCards();
  await session.web.answer(card, action);
  await session.turnOver(word);
  return card;
}

test('max_tool_calls_per_session counts each call once', async (t) => {
  await install(t, 'safety.max_tool_calls_per_session', { limit: 3 });
  await run(...[1, 2, 3, 4, 5].map((number) => shell(`echo ${number} >> counted`)));
  assert.equal(readFile(pathOf('counted')), '1\n2\n3\n');
});

test('read_only_os stops writes and edits, and lets reads through', async (t) => {
  await install(t, 'orchestration.read_only_os', {});
  const file_path = writeFile(pathOf('kept.txt'), 'as it was');
  await run(read('kept.txt'));
  assert.match(lastResult(), /as it was/);
  await run(write('new.txt'), tool('edit', { file_path, old_string: 'was', new_string: 'is' }));
  assert.match(lastResult(), /Denied by policy/);
  assert.ok(!existsSync(pathOf('new.txt')));
  assert.equal(readFile(file_path), 'as it was');
});

test('blast_radius tells harmless, risky and irreversible commands apart', async (t) => {
  await install(t, 'orchestration.blast_radius', {});
  await execa('git', ['init', '--bare', pathOf('remote.git')]);
  const setUp = 'git init && git -c user.name=test -c user.email=test@example.com commit --allow-empty -m first';
  await run(shell(setUp), shell('git push --force ./remote.git HEAD:refs/heads/forced'));
  assert.match(lastResult(), /Denied by policy/);
  await runAnswering(shell('git push ./remote.git HEAD:refs/heads/declined'), 'decline');
  await runAnswering(shell('git push ./remote.git HEAD:refs/heads/accepted'), 'accept');
  const { stdout } = await execa('git', ['--git-dir', pathOf('remote.git'), 'branch', '--format=%(refname:short)']);
  assert.equal(stdout, 'accepted');
});

test('ask_on_os_tools asks about shell, file and search tools', async (t) => {
  await install(t, 'safety.ask_on_os_tools');
  writeFile(pathOf('haystack.txt'), 'a needle');
  await runAnswering(shell('touch declined'), 'decline');
  await runAnswering(write('declined'), 'decline');
  assert.ok(!existsSync(pathOf('declined')));
  await runAnswering(write('accepted'), 'accept');
  assert.equal(readFile(pathOf('accepted')), 'written');
  for (const [call, found] of [
    [read('haystack.txt'), /a needle/],
    [tool('grep_search', { pattern: 'needle' }), /a needle/],
    [tool('glob', { pattern: 'hay*' }), /haystack\.txt/],
  ]) {
    await runAnswering(call, 'accept');
    assert.match(lastResult(), found);
  }
});

test('a search and an @file cost no call and raise no card where no policy can name a path', async (t) => {
  for (const name of ['one', 'two']) writeFile(pathOf(`found/${name}.txt`), `needle ${name}`);
  await install(t, 'safety.ask_on_os_tools');
  await runAnswering(tool('grep_search', { pattern: 'needle', path: pathOf('found') }), 'accept');
  assert.match(lastResult(), /needle one/);
  await session.ask('look at @found/two.txt');
  assert.match(textOf(world.model.requests.at(-1).messages.at(-1)), /needle two/);
  assert.deepEqual(
    session.journal('policy_verdict').filter(({ files }) => files),
    [],
  );
});
