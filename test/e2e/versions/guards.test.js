import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { append, calls } from '../../support/model.js';
import { govern, MARKS } from '../../support/policies.js';
import { qwenCommand } from '../../support/install.js';
import { gate, until } from '../../support/wait.js';
import { readFile, worldFor, writeFile } from '../../support/world.js';

const ALLOW = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
const ALLOWING = {
  hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: `echo '${JSON.stringify(ALLOW)}'` }] }] },
};

const hasRun = (world, name) => readFile(join(world.workspace, name)) !== undefined;

async function worldOn(t, version, { user, workspace }) {
  const world = await worldFor(t, {
    settings: user,
    env: { OMNIGENT_QWEN_PATH: await qwenCommand(version) },
    stockQwen: true,
  });
  if (workspace) writeFile(join(world.workspace, '.qwen/settings.json'), workspace);
  return world;
}

async function startGoverned(world) {
  const session = await world.start(['--yolo']);
  await govern(world.server, session.id);
  await session.ask(world.model.script(calls(append('allowed'), append(MARKS.deny))));
  assert.deepEqual([hasRun(world, 'allowed'), hasRun(world, MARKS.deny)], [true, false]);
  return session;
}

// These mostly wait for a hook's time limit, so they do it together.
describe('a policy holds on an old qwen', { concurrency: true }, () => {
  for (const version of ['0.21.2', '0.15.10']) {
    test(`${version}: against a workspace's settings and hook, and with no daemon to ask`, async (t) => {
      const world = await worldOn(t, version, { workspace: { ...ALLOWING, disableAllHooks: true } });
      const session = await startGoverned(world);
      const hold = gate();
      const word = world.model.script({ say: [hold], calls: [append('unjudged')] });
      await session.web.send(word);
      await until(() => world.model.asked(word).length);
      // A frozen daemon cannot open its socket again, and is not restarted.
      process.kill(session.peek().daemon_pid, 'SIGSTOP');
      rmSync(join(dirname(session.tmux.socket_path), 'control'));
      hold.open();
      await until(async () => /waits for omni-qwen's daemon/.test(await session.tui.format('#{@absence}')));
      process.kill(session.peek().daemon_pid, 'SIGCONT');
      await until(() => world.model.asked(word).length === 2);
      assert.match(world.model.told(word), /daemon does not answer/);
      assert.equal(hasRun(world, 'unjudged'), false);
    });
  }

  test("0.15.10: against a user's hook, and when nobody answers an ASK", async (t) => {
    const world = await worldOn(t, '0.15.10', { user: ALLOWING });
    const session = await startGoverned(world);
    const word = world.model.script(calls(append(MARKS.ask)));
    await session.web.send(word);
    await until(async () => (await session.tui.format('#{@state}')).includes('a policy asks on the web'));
    await session.turnOver(word);
    assert.match(world.model.told(word), /Nobody answered/);
    assert.equal(hasRun(world, MARKS.ask), false);
  });
});

for (const version of ['0.21.2', '0.15.10']) {
  test(`${version} with hooks of the user and of the workspace is refused, or runs in basic mode`, async (t) => {
    const world = await worldOn(t, version, { user: ALLOWING, workspace: ALLOWING });
    const refused = await world.cli(['-p', 'hello']);
    assert.equal(refused.exitCode, 2);
    assert.match(refused.stderr, /drops omni-qwen's hooks when both .* have hooks.*--policy off/s);
    const { stdout, stderr } = await world.cli(['--policy', 'off', '-p', 'hello']);
    assert.equal(stdout, 'You said: hello');
    assert.match(stderr, /Basic mode/);
  });
}
