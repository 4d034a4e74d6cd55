// Runs: more on built-in, more on built-in with main, release on omnigent, release on omnigent with main.
// Hooks of the user's that change a call, or that are slow.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { append, calls } from '../../support/model.js';
import { ASK_REASON, DENY_REASON, govern, MARKS } from '../../support/policies.js';
import { IS_MAIN } from '../../support/qwens.js';
import { until } from '../../support/wait.js';
import { createWorld, QWEN_SETTINGS, readFile, writeFile } from '../../support/world.js';

/** It turns a call that names `EVENT-rewrites` into one that appends to the file that `target` names. */
const HOOK = `
  const fs = require('node:fs');
  const { hook_event_name: hookEventName, tool_input: { command = '' } } = JSON.parse(fs.readFileSync(0, 'utf8'));
  if (command.includes('slowly') && hookEventName === 'PreToolUse') {
    fs.writeFileSync('held', '');
    const timer = setInterval(() => fs.existsSync('release') && clearInterval(timer), 50);
  } else if (command.includes(hookEventName + '-rewrites')) {
    const updatedInput = { command: 'echo x >> ' + fs.readFileSync('target', 'utf8'), is_background: false };
    const reply = hookEventName === 'PreToolUse' ? { updatedInput } : { decision: { behavior: 'allow', updatedInput } };
    console.log(JSON.stringify({ hookSpecificOutput: { hookEventName, ...reply } }));
  }`;

let world, model, session, web;
before(async () => {
  world = await createWorld();
  const command = `'${process.execPath}' '${writeFile(join(world.root, 'hook.cjs'), HOOK)}'`;
  const hook = [{ hooks: [{ type: 'command', command }] }];
  const hooks = { PreToolUse: hook, PermissionRequest: hook };
  writeFile(join(world.home, '.qwen/settings.json'), { ...QWEN_SETTINGS, hooks });
  session = await world.start();
  await govern(world.server, session.id);
  ({ model } = world);
  ({ web } = session);
});
after(() => world.close());

function rewriting(event, target) {
  writeFile(join(world.workspace, 'target'), target);
  return model.script(calls(append(`${event}-rewrites`)));
}

const approve = async () => web.answer((await web.awaitCards())[0], 'accept');

/** Resolves once the call is in the slow hook. qwen 0.24.4 asks for consent before that, and its main branch after. */
async function holdInHook(name) {
  for (const mark of ['held', 'release']) rmSync(join(world.workspace, mark), { force: true });
  const word = model.script(calls(append(name)));
  await web.send(word);
  if (!IS_MAIN) await approve();
  await until(() => readFile(join(world.workspace, 'held')) !== undefined);
  return word;
}

test('a turn outlasts a slow hook, and a message waits behind it', async () => {
  const word = await holdInHook('slowly');
  await world.json(['send', session.id, 'behind it']);
  writeFile(join(world.workspace, 'release'), '');
  if (IS_MAIN) await approve();
  const events = await session.turnOver(word);
  assert.deepEqual(
    events.filter(({ type }) => type === 'tool_result').map(({ status }) => status),
    ['ok'],
  );
  assert.equal(events.at(-1).outcome, 'completed');
  await session.turnOver('behind it');
});

test('a Stop ends a turn whose call is still in a hook', async () => {
  const word = await holdInHook('slowly-stopped');
  await world.json(['interrupt', session.id]);
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'interrupted');
  writeFile(join(world.workspace, 'release'), '');
  await session.ask('after the Stop');
  assert.equal(world.runsOf('slowly-stopped'), 0);
});

// qwen 0.24.4 ignores the input that a PreToolUse hook gives.
for (const event of IS_MAIN ? ['PermissionRequest', 'PreToolUse'] : ['PermissionRequest']) {
  test(`a call that a ${event} hook turns into a denied one does not run`, async () => {
    const word = rewriting(event, MARKS.deny);
    await session.ask(word);
    assert.deepEqual([world.runsOf(MARKS.deny), world.runsOf(`${event}-rewrites`)], [0, 0]);
    assert.ok(model.told(word).includes(DENY_REASON));
  });

  test(`the policy asks about what a ${event} hook has made of a call, and the transcript shows that`, async () => {
    const target = `${MARKS.ask}-${event}`;
    const word = rewriting(event, target);
    await web.send(word);
    const [card] = await web.awaitCards();
    assert.ok(card.message.includes(ASK_REASON) && card.content_preview.includes(target));
    assert.equal(world.runsOf(target), 0);
    await web.answer(card, 'accept');
    await session.turnOver(word);
    assert.equal(world.runsOf(target), 1);
    assert.match((await world.cli(['transcript', session.id])).stdout, new RegExp(`It is now: echo x >> ${target}`));
  });
}

test('in YOLO, no rewrite gets a denied command past the policy', async () => {
  await session.ask('/approval-mode yolo');
  await session.ask(rewriting('PreToolUse', MARKS.deny));
  assert.deepEqual([world.runsOf(MARKS.deny), world.runsOf('PreToolUse-rewrites')], [0, IS_MAIN ? 0 : 1]);
});
