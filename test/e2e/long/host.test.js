import assert from 'node:assert/strict';
import { existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { git, hostedWorld, repositoryIn } from '../../support/host.js';
import { textOf } from '../../support/model.js';
import { eventually, until } from '../../support/wait.js';
import { readFile, writeFile } from '../../support/world.js';

let world, shop, session;
before(async () => {
  world = await hostedWorld();
  shop = await repositoryIn(world.folder('shop'), {
    'README.md': 'A shop.\n',
    '.qwen/skills/restock/SKILL.md': '---\nname: restock\ndescription: Orders more.\n---\nOrder more.\n',
  });
});
after(() => world.close());

const historyAt = (word) => world.model.asked(word)[0].messages.map(textOf).join('\n');
const hasEnded = async (id) => (await world.json(['status', id])).status === 'ended';
const isOffline = async (id) => !(await world.web(id).snapshot()).runner_online;

async function stopFromWeb(id) {
  await world.web(id).post('stop_session');
  await until(async () => (await hasEnded(id)) && isOffline(id));
}

/** What a person is told: the built-in server refuses the request, and Omnigent stores the message as failed. */
async function complaintAbout(id) {
  const refusal = await world
    .web(id)
    .send('anyone there?')
    .catch((error) => error);
  return refusal instanceof Error ? refusal.message : JSON.stringify(await world.web(id).items());
}
const complaintAboutStart = (...wanted) =>
  world.create(...wanted).then(
    ({ id }) => complaintAbout(id),
    ({ message }) => message,
  );

test('the web starts an ordinary session, with a model and a mode and no other argument', async () => {
  const { id } = await world.create(shop, {
    model_override: 'chosen-model',
    terminal_launch_args: ['--approval-mode', 'plan', '--include-directories', '/'],
  });
  await world.web(id).send('first words');
  session = await world.idle(id);
  await session.turnOver('first words');
  assert.deepEqual(
    world.model.asked('first words').map(({ model }) => model),
    ['chosen-model'],
  );
  const { qwen_args } = JSON.parse(readFile(join(session.bridge_dir, 'session.json')));
  assert.deepEqual(qwen_args, ['--model=chosen-model', '--approval-mode=plan']);
  assert.deepEqual(
    (await world.json(['ls'])).map(({ workspace }) => workspace),
    [shop],
  );

  const terminal = await world.terminal(['--resume', id]);
  await terminal.sees('You said: first words');
  await terminal.press('C-\\');
  assert.equal(await terminal.exitCode(), 0);
});

test("qwen's skills are listed, and a stopped session still shows its files", async () => {
  const { skills } = await world.call('GET', `/v1/skills?session_id=${session.id}`);
  assert.equal(skills.find(({ name }) => name === 'restock').description, 'Orders more.');
  await stopFromWeb(session.id);
  writeFile(join(shop, 'README.md'), 'A bigger shop.\n');
  const files = (route) => session.web.call('GET', `/resources/environments/default/${route}`);
  assert.equal((await files('filesystem/README.md')).content, 'A bigger shop.\n');
  assert.deepEqual(
    (await files('changes')).data.map(({ path }) => path),
    ['README.md'],
  );
  assert.ok(await hasEnded(session.id));
});

test('two messages at once wake one qwen, with its history and options, and each runs once', async () => {
  await Promise.all(['early bird', 'second bird'].map((text) => session.web.send(text)));
  for (const text of ['early bird', 'second bird']) await session.turnOver(text);
  for (const text of ['early bird', 'second bird']) assert.equal(world.model.asked(text).length, 1);
  assert.match(historyAt('early bird'), /You said: first words/);
  assert.equal(world.model.asked('early bird')[0].model, 'chosen-model');
  assert.equal((await world.panesOf(session.id)).length, 1);
  assert.equal((await session.web.lines()).filter((line) => /^user: \w+ bird/.test(line)).length, 2);
});

test('a fork has the history up to its turn, and leaves its source alone', async () => {
  const [{ response_id }] = (await session.web.items()).filter(({ role }) => role === 'assistant');
  const { id } = await session.web.call('POST', '/fork', { up_to_response_id: response_id });
  await world.call('POST', `/v1/hosts/${world.hostId}/runners`, { session_id: id, workspace: shop });
  const fork = await world.idle(id);
  await fork.ask('the other way');
  assert.match(historyAt('the other way'), /You said: first words/);
  assert.doesNotMatch(historyAt('the other way'), /bird/);
  assert.deepEqual(await session.web.lines('the other way'), []);

  await fork.web.call('PATCH', '', { archived: true });
  await until(() => hasEnded(id));
  assert.equal((await session.status()).status, 'idle');
});

test('a launch that cannot be made says why', async () => {
  symlinkSync(world.workspace, join(world.code, 'way-out'));
  for (const folder of [world.workspace, join(world.code, 'way-out')])
    assert.match(await complaintAboutStart(folder), /outside the folders that this host serves/);
  assert.match(await complaintAboutStart(join(world.code, 'nowhere')), /does not exist/);
  assert.match(
    await complaintAboutStart(shop, { terminal_launch_args: ['--yolo'] }),
    /no session in a mode wider than default/,
  );
  world.configure({ max_sessions: 1 });
  assert.match(await complaintAboutStart(shop), /too many sessions/);
  world.configure();

  await stopFromWeb(session.id);
  renameSync(shop, `${shop}-moved`);
  assert.match(await complaintAbout(session.id), /does not exist/);
  renameSync(`${shop}-moved`, shop);
  assert.deepEqual(world.model.asked('anyone there?'), []);
});

test('a session that a terminal started is woken with its policy mode, and sleeps unless a draft holds it', async () => {
  const notes = world.folder('notes');
  const started = await world.start(['--policy', 'ask'], { cwd: notes });
  await started.ask('remember the milk');
  assert.equal((await world.panesOf(started.id)).length, 1);
  await started.stop();
  await until(() => isOffline(started.id));

  world.configure({ sleep_after: '4s' });
  let woken;
  const word = world.model.script({ say: [() => until(() => woken?.hasDraft), 'Awake.'] });
  await started.web.send(word);
  await until(() => world.model.asked(word).length > 0);
  woken = world.session(await started.status());
  assert.equal(woken.policy, 'ask');
  assert.match(historyAt(word), /remember the milk/);
  await woken.tui.type('half a thought');
  woken.hasDraft = await woken.tui.sees('> half a thought');
  const { at } = (await woken.turnOver(word)).at(-1);
  await until(() => Date.now() > Date.parse(at) + 9000);
  assert.equal((await woken.status()).status, 'idle');

  await woken.tui.press('C-u');
  await eventually(async () => assert.match((await woken.status()).message, /fell asleep/));
  world.configure();
});

test('a worktree is made for a session, and deleting the session removes it only when that loses nothing', async () => {
  for (const [branch_name, isDirty] of [
    ['fix/clean', false],
    ['fix/dirty', true],
  ]) {
    const { id, workspace } = await world.create(shop, { git: { branch_name } });
    assert.equal((await world.idle(id)).workspace, workspace);
    assert.equal(await git(workspace, 'branch', '--show-current'), branch_name);
    if (isDirty) writeFile(join(workspace, 'unsaved.txt'), 'An hour of work.');
    await world.web(id).call('DELETE', '?delete_branch=true');
    await eventually(async () => {
      assert.equal((await world.cli(['status', id])).exitCode, 4);
      assert.equal(existsSync(workspace), isDirty);
      assert.equal((await git(shop, 'branch', '--list', branch_name)) !== '', isDirty);
    });
  }
});

test('a start that stops at a question of qwen says so on the web, and keeps the message', async () => {
  const folder = world.folder('stranger');
  const settings = join(world.home, '.qwen/settings.json');
  const known = JSON.parse(readFile(settings));
  writeFile(settings, { ...known, security: { ...known.security, folderTrust: { enabled: true } } });
  const { id } = await world.create(folder);
  await world.web(id).send('behind the question');
  const notice = await until(async () => (await world.web(id).items()).find(({ code }) => code === 'start_blocked'));
  assert.match(notice.message, /trust/i);
  assert.equal((await world.json(['status', id])).queued, 1);
  await stopFromWeb(id);
  writeFile(settings, known);
});
