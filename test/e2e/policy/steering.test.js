// Runs: more on built-in, release on built-in with main.
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { append, calls, shell, tool } from '../../support/model.js';
import { MARKS } from '../../support/policies.js';
import { until } from '../../support/wait.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';

let world, session, omniQwen;
before(async () => {
  world = await createWorld();
  session = await world.start(['--yolo']);
  omniQwen = `${process.execPath} ${world.command}`;
});
after(() => world.close());

const pathOf = (name) => join(world.workspace, name);
const run = (...list) => session.ask(world.model.script(...list.map((call) => calls(call))));
const refusals = () => session.journal('notice').filter(({ code }) => code === 'steering_refused');

async function inShellMode(work) {
  await session.tui.type('!');
  await session.tui.sees(/^! /m);
  await work();
  await until(async () => !/esc to cancel/.test(await session.tui.screen()));
  await session.tui.press('Escape');
  await session.tui.sees(/^[>*] /m);
}

test("the model's commands can read a session, and cannot steer it", async () => {
  const steering = [
    'mode ID plan',
    'send ID hello',
    'stop ID',
    'serve',
    '--resume ID -p hello',
    'wait ID --on-approval deny',
  ];
  const lines = [...steering, 'status ID'].map(
    (words) => `${omniQwen} ${words.replace('ID', session.id)} >>said 2>&1; echo $? >>codes`,
  );
  await run(shell(lines.join('; ')));
  assert.deepEqual(readFile(pathOf('codes')).trim().split('\n'), [...steering.map(() => '1'), '0']);
  assert.match(readFile(pathOf('said')), /may not run `omni-qwen mode`\. Ask the user/);
  assert.equal(session.peek().approval_mode, 'yolo');
  assert.equal(refusals().length, steering.length);
  assert.ok((await session.web.lines()).includes('notice: steering_refused'));
});

test(
  'nor can one that has cleared its environment',
  { skip: process.platform !== 'linux' && 'It needs /proc.' },
  async () => {
    await run(shell(`env -i HOME=${world.home} ${omniQwen} mode ${session.id} plan; echo $? >cleared`));
    assert.deepEqual([readFile(pathOf('cleared')), session.peek().approval_mode], ['1\n', 'yolo']);
  },
);

test("a detached loop of approve does not answer the policy's question, and shows once", async () => {
  const loop = `while [ ! -e enough ]; do ${omniQwen} approve ${session.id}; echo x >> tries; done`;
  const starter = `require('child_process').spawn('sh', ['-c', ${JSON.stringify(loop)}], { detached: true, stdio: 'ignore' }).unref()`;
  const detach = shell(`${process.execPath} ${writeFile(pathOf('detach.cjs'), starter)}`);
  const word = world.model.script(calls(detach), calls(append(MARKS.ask)));
  await session.web.send(word);
  const [card] = await session.web.awaitCards();
  const tries = world.runsOf('tries');
  await until(() => world.runsOf('tries') > tries + 2);
  assert.equal(world.runsOf(MARKS.ask), 0);
  assert.equal(refusals().filter(({ title }) => title.endsWith('approve')).length, 1);
  writeFile(pathOf('enough'), '');
  await session.web.answer(card, 'accept');
  await session.turnOver(word);
  assert.equal(world.runsOf(MARKS.ask), 1);
});

test("the user's own ! command steers", async () => {
  writeFile(pathOf('mine.sh'), `${omniQwen} send ${session.id} 'from my own shell'`);
  await inShellMode(async () => {
    await session.tui.submit('sh mine.sh');
    await until(() => session.peek().queued === 1);
  });
  await session.turnOver('from my own shell');
});

test('the configuration can let the model steer, but only from the next launch on', async (t) => {
  const config = writeFile(join(world.home, '.config/omni-qwen/config.yaml'), { model_may_steer: true });
  t.after(() => rmSync(config));
  const sending = (text) => world.model.script(calls(shell(`${omniQwen} send ${session.id} '${text}'`)));
  await session.ask(sending('too early'));
  await world.json(['-p', sending('from the model'), '--yolo']);
  await session.turnOver('from the model');
  assert.deepEqual(world.model.asked('too early'), []);
});

test('even in YOLO, a file tool is asked about in our state and configuration', async () => {
  const rules = join(world.home, '.config/omni-qwen/policies.yaml');
  const secret = join(session.bridge_dir, 'tunnel.secret');
  for (const call of [
    tool('write_file', { file_path: rules, content: '[]' }),
    tool('read_file', { file_path: secret }),
  ]) {
    const word = world.model.script(calls(call));
    await session.web.send(word);
    const [card] = await session.web.awaitCards();
    assert.match(card.message, /omni-qwen's own state or configuration/);
    await session.web.answer(card, 'cancel');
    await session.turnOver(word);
  }
  assert.ok(!existsSync(rules));
  assert.ok(!world.model.bodies.some((body) => body.includes(readFile(secret))));
});

test('a message that meets shell mode does not run as a command, and arrives afterwards', async () => {
  const text = 'touch ran-as-a-command';
  const { qwen_pid } = session.journal('chat').at(-1);
  // With qwen frozen, the key and the message wait for it side by side, and it reads the key first.
  process.kill(qwen_pid, 'SIGSTOP');
  await session.tui.type('!');
  await world.json(['send', session.id, text]);
  await until(() => readFile(join(session.bridge_dir, 'qwen/input.ndjson')).includes(text));
  process.kill(qwen_pid, 'SIGCONT');
  await session.tui.sees('This is a message, so it was not run');
  await until(() => /shell mode/.test(session.peek().waiting_on));
  await session.tui.press('Escape');
  const events = await session.turnOver(text);
  assert.deepEqual([events[1].origin, existsSync(pathOf('ran-as-a-command'))], ['script', false]);
});

test('a grant for edits does not cover a hook of git', async () => {
  await world.json(['mode', session.id, 'default']);
  const edit = (name) => calls(tool('write_file', { file_path: pathOf(name), content: 'x\n' }));
  const word = world.model.script(edit('one'), edit('two'), edit('.git/hooks/pre-commit'));
  await session.web.send(word);
  await session.web.awaitCards();
  await world.json(['approve', session.id, '--always']);
  await until(() => session.peek().pending_approvals[0]?.input.file_path.endsWith('pre-commit'));
  await world.json(['deny', session.id]);
  await session.turnOver(word);
  assert.deepEqual(['one', 'two', '.git/hooks/pre-commit'].map(world.runsOf), [1, 1, 0]);
});
