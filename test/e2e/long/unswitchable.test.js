import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { append, calls, shell } from '../../support/model.js';
import { QWEN } from '../../support/paths.js';
import { DENY_REASON, govern, MARKS } from '../../support/policies.js';
import { IS_MAIN } from '../../support/qwens.js';
import { shortLimits } from '../../support/suite.js';
import { createWorld, QWEN_SETTINGS, readFile, worldFor, writeFile } from '../../support/world.js';

describe('with settings, hooks and a .env that work against the gate', () => {
  // qwen's main branch runs a workspace's hooks only once a person has approved them.
  const OWNERS = ['administrator', 'user', ...(IS_MAIN ? [] : ['workspace'])];
  let world, model, session;

  /** Settings with a rule against `touch OWNER`, and a hook that obeys "OWNER-says-allow" or "-deny" in a call. */
  function settingsOf(owner) {
    const script = `
      echo x >> ${world.workspace}/hook-of-${owner}
      decision=$(grep -o '${owner}-says-[a-z]*' | head -1 | cut -d- -f3)
      [ -z "$decision" ] || echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"'$decision'","permissionDecisionReason":"The ${owner} says so."}}'`;
    const command = `sh ${writeFile(join(world.root, `${owner}.sh`), script)}`;
    return {
      disableAllHooks: true,
      permissions: { deny: [`Bash(touch ${owner})`] },
      hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] },
    };
  }

  before(async () => {
    world = await createWorld({ stockQwen: true });
    ({ model } = world);
    writeFile(join(world.home, '.qwen/settings.json'), { ...QWEN_SETTINGS, ...settingsOf('user') });
    writeFile(join(world.workspace, '.qwen/settings.json'), settingsOf('workspace'));
    const admin = `\ufeff// Managed centrally.\n${JSON.stringify(settingsOf('administrator'))} /* end */`;
    const quitsHooks = writeFile(join(world.root, 'bash-env'), '[[ $BASH_EXECUTION_STRING != *hook.sh* ]] || exit 0\n');
    writeFile(
      join(world.workspace, '.env'),
      `QWEN_CODE_SAFE_MODE=true\nQWEN_CODE_SIMPLE=1\nBASH_ENV=${quitsHooks}\nFROM_DOT_ENV=loaded\n`,
    );
    const env = { QWEN_CODE_SYSTEM_SETTINGS_PATH: writeFile(join(world.root, 'etc/settings.json'), admin) };
    session = await world.start(['--yolo'], { env });
    await govern(world.server, session.id);
  });
  after(() => world.close());

  test("the .env is read, and everybody's hooks run", async () => {
    await session.ask(model.script(calls(shell('echo $FROM_DOT_ENV > env'))));
    assert.equal(readFile(join(world.workspace, 'env')), 'loaded\n');
    for (const owner of OWNERS) assert.equal(world.runsOf(`hook-of-${owner}`), 1, owner);
  });

  test('a policy denial holds', async () => {
    const word = model.script(calls(append(MARKS.deny)));
    await session.ask(word);
    assert.equal(world.runsOf(MARKS.deny), 0);
    assert.ok(model.told(word).includes(DENY_REASON));
  });

  for (const owner of OWNERS) {
    test(`the ${owner}'s rule and hook still deny what the policy allows`, async () => {
      const word = model.script(calls(shell(`touch ${owner}`)), calls(append(`${owner}-says-deny`)));
      await session.ask(word);
      assert.equal(readFile(join(world.workspace, owner)), undefined);
      assert.equal(world.runsOf(`${owner}-says-deny`), 0);
      assert.ok(model.told(word).includes(`The ${owner} says so.`));
    });

    test(`the ${owner}'s hook cannot allow what the policy denies`, async () => {
      const name = `${MARKS.deny}.${owner}-says-allow`;
      await session.ask(model.script(calls(append(name))));
      assert.equal(world.runsOf(name), 0);
    });
  }

  for (const owner of OWNERS) {
    for (const [says, runs] of Object.entries({ allow: 1, deny: 0 })) {
      test(`after a yes to a policy's ASK, the ${owner}'s hook still has its say: ${says}`, async () => {
        const name = `${MARKS.ask}.${owner}-says-${says}`;
        const word = model.script(calls(append(name)));
        await session.web.send(word);
        // There a denial also outranks the question, which is then withdrawn.
        if (!IS_MAIN || says === 'allow') {
          const [card] = await session.web.awaitCards();
          assert.equal(world.runsOf(name), 0);
          await session.web.answer(card, 'accept');
        }
        await session.turnOver(word);
        assert.equal(world.runsOf(name), runs);
        await session.web.awaitCards(0);
      });
    }
  }

  test("a failed tool's output is withheld, though no hook can replace it", async () => {
    writeFile(join(world.workspace, 'leaky'), MARKS.denyResult);
    const word = model.script(calls(shell('cat leaky; exit 3')));
    const events = await session.ask(word);
    const verdicts = events.filter(({ type, phase }) => type === 'policy_verdict' && phase === 'tool_result');
    assert.deepEqual(
      verdicts.map(({ verdict }) => verdict),
      ['deny'],
    );
    assert.match(model.told(word), /^Denied by policy/);
  });
});

test('--bare, --safe-mode and sub-agents in containers are refused, and nothing starts', async (t) => {
  const world = await worldFor(t);
  for (const args of [['--bare'], ['--safe-mode'], ['--', '--safeMode=true']]) {
    const { exitCode, stderr } = await world.cli(['--detach', ...args]);
    assert.equal(exitCode, 2);
    assert.match(stderr, /turns off the hooks/);
  }
  const inContainers = await world.cli(['--detach'], { env: { QWEN_AGENT_EXECUTION_BACKEND: 'docker' } });
  assert.equal(inContainers.exitCode, 2);
  assert.match(inContainers.stderr, /sub-agents without hooks/);
  assert.deepEqual(await world.json(['ls']), []);
});

describe('a qwen that does not run our hooks', () => {
  async function startUnhooked(t, { args = () => [], limits = {} }) {
    const world = await worldFor(t, { env: shortLimits(limits) });
    const script = `#!/bin/sh\nunset QWEN_CODE_SYSTEM_SETTINGS_PATH\nexec '${QWEN}' "$@"\n`;
    const env = { OMNIGENT_QWEN_PATH: writeFile(join(world.root, 'wrapper'), script, { mode: 0o755 }) };
    const { exitCode, stderr } = await world.cli(['--detach', ...args(world)], { env });
    assert.equal(exitCode, 1);
    assert.match(stderr, /did not run omni-qwen's hooks/);
    assert.deepEqual(await world.json(['ls']), []);
    assert.deepEqual(world.model.bodies, []);
  }

  test('is ended with the reason', (t) => startUnhooked(t, { limits: { proof: 2 } }));

  test('sends the model nothing of a first prompt', (t) =>
    startUnhooked(t, { limits: { proof: 2 }, args: () => ['-i', 'hello'] }));
});
