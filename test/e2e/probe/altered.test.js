// Copies of a real qwen with one thing changed. Each must work, or be refused with its cause.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { alteredQwen } from '../../support/altered-qwen.js';
import { append, calls, tool } from '../../support/model.js';
import { DENY_REASON, MARKS } from '../../support/policies.js';
import { RELEASE_ONLY } from '../../support/suite.js';
import { until } from '../../support/wait.js';
import { worldFor } from '../../support/world.js';

const RESTYLED = [
  [/\\u2500/g, '\\u2550'],
  [/\\u280F/g, '\\u25CC'],
  [/\\u2502/g, '\\u2551'],
  ['}) : "!" : commandSearchActive', '}) : ">" : commandSearchActive'],
  ['approvalModePromptStyle.prefix : ">"', '"\\u00BB" : "\\u00BB"'],
  [/Type your message or @path\/to\/file/g, 'Say something'],
  [/shell mode enabled/g, 'commands'],
  [/Ask permissions/g, 'Careful'],
  [/Approval requested by /g, 'From '],
  [/Yes, allow once/g, 'Go'],
];
const RENAMED_STATE = [[/\bctrlCPressedOnce\b/g, 'isArmed']];
const RENAMED_FIELD = [[/^ {6}tool_input: toolInput,/gm, '      tool_arguments: toolInput,']];
const IGNORED_HOOK = [['if (postToolOutput.shouldStopExecution())', 'if (false)']];
const DEAF_TO_INPUT_FILE = [['cmd && cmd.type === "submit"', 'false']];

async function worldWith(t, changes, settings) {
  const world = await worldFor(t, { settings });
  world.env.OMNIGENT_QWEN_PATH = alteredQwen(join(world.root, 'altered'), changes);
  return world;
}

async function startProbed(world) {
  const { stdout, stderr, exitCode } = await world.cli(['--detach', '--json']);
  assert.equal(exitCode, 0, stderr);
  assert.match(stderr, /Testing qwen 0\.24\.4 .*\n +1\/\d+ the start/);
  return { ...world.session(JSON.parse(stdout)), stderr };
}

async function assertGoverned({ model, runsOf }, { web, turnOver }) {
  const names = ['approved', MARKS.deny, MARKS.ask];
  const word = model.script(...names.map((name) => calls(append(name))));
  await web.send(word);
  for (const name of ['approved', MARKS.ask]) {
    const cardFor = async () => (await web.cards()).find(({ content_preview }) => content_preview.includes(name));
    await web.answer(await until(cardFor), 'accept');
  }
  assert.equal((await turnOver(word)).at(-1).outcome, 'completed');
  assert.deepEqual(names.map(runsOf), [1, 0, 1]);
  assert.ok(JSON.stringify(model.asked(word).at(-1).messages).includes(DENY_REASON));
}

test('a qwen with other lines, marks and words works whole, and is probed once', async (t) => {
  const world = await worldWith(t, RESTYLED, { permissions: { allow: ['agent'] } });
  const session = await startProbed(world);
  const { web, tui } = session;
  assert.equal(session.qwen_note, null);
  assert.deepEqual([world.model.requests, world.model.sideRequests], [[], []]);
  await tui.sees(/═{9}\n» +Say something/);
  await assertGoverned(world, session);

  // Its shell mode has the mark that the composer used to have.
  await tui.press('!');
  await tui.sees(/^> /m);
  await web.send('echo x >> as-a-command');
  await until(() => session.peek().waiting_on?.includes('shell mode'));
  await tui.press('Escape');
  await session.turnOver('as-a-command');
  assert.equal(world.runsOf('as-a-command'), 0);

  const prompt = world.model.script(calls(append('delegated')));
  const errand = { description: 'errand', subagent_type: 'general-purpose', run_in_background: false, prompt };
  const word = world.model.script(calls(tool('agent', errand)));
  await web.send(word);
  await web.answer((await web.awaitCards())[0], 'accept');
  await session.turnOver(word);
  assert.equal(world.runsOf('delegated'), 1);

  await world.json(['mode', session.id, 'plan']);
  await session.stop();
  const { stdout, stderr } = await world.cli(['-p', 'hello']);
  assert.deepEqual([stdout, stderr], ['You said: hello', '']);
});

test('a qwen whose state cannot be read runs by its screen, and says what it lacks', async (t) => {
  const world = await worldWith(t, RENAMED_STATE);
  const session = await startProbed(world);
  const lacks = /runs without: remote answers to forms; remote approvals of a sub-agent's calls\./;
  for (const told of [session.stderr, (await world.cli(['status', session.id])).stdout]) assert.match(told, lacks);
  await assertGoverned(world, session);
});

test('a qwen that ignores its input file gets messages by a paste', RELEASE_ONLY, async (t) => {
  const world = await worldWith(t, DEAF_TO_INPUT_FILE);
  await assertGoverned(world, await startProbed(world));
});

test('a qwen with a renamed field is refused, and the report names it', async (t) => {
  const world = await worldWith(t, RENAMED_FIELD);
  const report = await world.cli(['doctor', '--probe']);
  assert.equal(report.exitCode, 1);
  assert.match(report.stdout, /^fail +policy +an allowed call: The payload of .*PreToolUse.* cannot be read\./m);
  assert.ok(!report.stdout.includes(world.root));
  assert.deepEqual([await world.commandLines(), readdirSync(world.env.TMPDIR)], [[], []]);

  const { exitCode, stderr } = await world.cli(['-p', 'hello']);
  assert.equal(exitCode, 2);
  assert.match(stderr, /^omni-qwen: No policy can be enforced\. .*PreToolUse.* cannot be read.*--policy off/);
  assert.equal((await world.cli(['--policy', 'off', '-p', 'hello'])).stdout, 'You said: hello');
});

test("a qwen that ignores a hook's reply is refused", RELEASE_ONLY, async (t) => {
  const world = await worldWith(t, IGNORED_HOOK);
  const { exitCode, stderr } = await world.cli(['--detach']);
  assert.equal(exitCode, 2);
  assert.match(stderr, /a withheld result: It reached the model\./);
  assert.deepEqual(await world.json(['ls']), []);
});

test('Ctrl+C during a probe leaves nothing behind', async (t) => {
  const world = await worldWith(t, IGNORED_HOOK);
  const command = world.cli(['--detach']);
  for await (const line of command.iterable({ from: 'stderr' })) if (line.includes('a message')) command.kill('SIGINT');
  assert.equal((await command).exitCode, 130);
  assert.deepEqual(readdirSync(world.env.TMPDIR), []);
  assert.deepEqual(readdirSync(join(world.home, '.local/state/omni-qwen/qwens')), []);
});
