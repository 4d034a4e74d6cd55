// Runs: more on built-in, release on built-in with main, release on omnigent, release on omnigent with main.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { execa } from 'execa';
import { append, calls, shell, textOf, tool } from '../../support/model.js';
import { QWEN } from '../../support/paths.js';
import { IS_MAIN } from '../../support/qwens.js';
import { gate, until } from '../../support/wait.js';
import { createWorld, writeFile } from '../../support/world.js';

let world, model, session;
before(async () => {
  world = await createWorld();
  ({ model } = world);
  const budget = ['--max-tool-calls', '3', '--maxSessionTurns=4', '--max-total-tokens', '50000'];
  session = await world.start(['--yolo', '--policy', 'off', ...budget]);
});
after(() => world.close());

async function send(word) {
  const { exitCode, stdout } = await world.cli(['send', session.id, word, '--wait', '--json']);
  return { exitCode, ...JSON.parse(stdout) };
}
const ending = ({ exitCode, outcome, limit }) => [exitCode, outcome, limit];
const times = (count, make) => Array.from({ length: count }, make);
const delegate = (prompt) =>
  calls(tool('agent', { description: 'job', subagent_type: 'general-purpose', run_in_background: false, prompt }));
const plainQwen = (args) =>
  execa(QWEN, args, { cwd: world.workspace, env: world.env, extendEnv: false, stdin: 'ignore', reject: false });

test('the call that would pass the limit does not run, and the session says why it stopped', async () => {
  const word = model.script(calls(append('a')), calls(append('a'), append('a'), append('never')));
  const turn = await send(word);
  assert.deepEqual(ending(turn), [55, 'over_budget', 'tool_calls']);
  assert.deepEqual([world.runsOf('a'), world.runsOf('never'), model.asked(word).length], [3, 0, 2]);

  const why = /budget of 3 tool calls is used up \(--max-tool-calls\)/;
  await session.turnOver(word);
  assert.match(turn.error, why);
  assert.equal((await session.status()).last_outcome, 'over_budget');
  assert.match((await world.cli(['transcript', session.id])).stdout, /over_budget\. The budget of 3/);
  assert.match((await session.web.lines(word)).at(-1), /budget/);
});

test('the next message has a budget of its own, and tells the model which calls ran', async () => {
  const word = model.script(...times(3, () => calls(append('b'))), { say: 'All done.' });
  assert.deepEqual(ending(await send(word)), [0, 'completed', undefined]);
  assert.equal(world.runsOf('b'), 3);
  const { messages } = model.asked(word)[0];
  const recap = textOf(messages.at(-1)).match(/These calls did run|echo x \S+ \w+/g);
  const results = messages.filter((message) => message.role === 'tool' && textOf(message).includes('echo x >> a'));
  // qwen's main branch keeps the results of the step that the budget ended, and 0.24.4 drops them.
  assert.deepEqual(
    [recap?.map((text) => text.split(' ').at(-1)), results.length],
    IS_MAIN ? [undefined, 3] : [['run', 'a', 'a'], 1],
  );
  assert.equal(session.journal('user_message').at(-1).text, word);
});

test('the count outlasts the daemon', async () => {
  const killed = gate();
  const word = model.script(calls(append('c'), append('c')), { say: [killed], ...calls(append('c'), append('c')) });
  const turn = send(word);
  await until(() => model.asked(word).length === 2);
  process.kill(session.peek().daemon_pid, 'SIGKILL');
  killed.open();
  assert.deepEqual(ending(await turn), [55, 'over_budget', 'tool_calls']);
  assert.deepEqual([world.runsOf('c'), model.asked(word).length], [3, 2]);
});

test("a sub-agent's tool calls count", async () => {
  const job = model.script(calls(...times(3, () => append('d'))), calls(append('d')));
  const word = model.script(delegate(job));
  assert.deepEqual(ending(await send(word)), [55, 'over_budget', 'tool_calls']);
  assert.deepEqual([world.runsOf('d'), model.asked(job).length, model.asked(word).length], [2, 1, 1]);
});

test("tokens count, a sub-agent's too", async () => {
  const usage = { input: 30000, cached: 0, output: 10 };
  const job = model.script({ ...calls(append('e')), usage });
  const word = model.script({ ...delegate(job), usage });
  assert.deepEqual(ending(await send(word)), [55, 'over_budget', 'tokens']);
  assert.deepEqual([world.runsOf('e'), model.asked(job).length, model.asked(word).length], [0, 1, 1]);
});

test('a side question counts, though qwen does not record it', async () => {
  const held = gate();
  const word = model.script({ say: [held], ...calls(append('after-btw')) });
  const sent = send(word);
  await until(() => model.asked(word).length > 0);
  await session.tui.submit(
    `/btw ${model.script({ say: 'A dear answer.', usage: { input: 60_000, cached: 0, output: 1 } })}`,
  );
  await session.tui.sees('A dear answer.');
  held.open();
  assert.deepEqual([...ending(await sent), world.runsOf('after-btw')], [55, 'over_budget', 'tokens', 0]);
  await session.tui.press('Escape');
});

test('a resume repeats the flags', async () => {
  await session.stop();
  const word = model.script({ ...calls(append('f')), usage: { input: 50000, cached: 0, output: 10 } });
  const { exitCode, stderr } = await world.cli(['--resume', session.id, '-p', word, '--on-approval', 'wait']);
  assert.match(stderr, /budget of 50000 tokens/);
  assert.deepEqual([exitCode, world.runsOf('f')], [55, 0]);
});

for (const [flag, exitCode, runs, modelCalls] of [
  ['--max-tool-calls=1', 55, 1, 2],
  ['--max-session-turns=2', 53, 2, 2],
]) {
  test(`-p ${flag} ends as in plain qwen`, async () => {
    const outcomes = [plainQwen, world.cli].map(async (run, index) => {
      const file = `${exitCode}-${index}`;
      const word = model.script(...times(3, () => calls(append(file))));
      const result = await run(['-p', word, '--yolo', flag]);
      return [result.exitCode, world.runsOf(file), model.asked(word).length];
    });
    for (const outcome of await Promise.all(outcomes)) assert.deepEqual(outcome, [exitCode, runs, modelCalls]);
  });
}

test("the time limit in qwen's settings stops a command that is running", async (context) => {
  const settings = writeFile(join(world.workspace, '.qwen/settings.json'), { model: { maxWallTimeSeconds: 4 } });
  context.after(() => rmSync(settings));
  const word = model.script(calls(shell('tail -f /dev/null; echo x >> late')));
  const { exitCode, stderr } = await world.cli(['-p', word, '--yolo']);
  assert.match(stderr, /budget of 4 seconds/);
  assert.deepEqual([exitCode, world.runsOf('late')], [55, 0]);
  assert.ok(model.asked(word).length <= 1);
});

test('a bad value is a usage error, and nothing starts', async () => {
  const sessions = (await world.json(['ls'])).length;
  const { exitCode, stderr } = await world.cli(['-p', 'unsent', '--max-wall-time', '500ms']);
  assert.match(stderr, /--max-wall-time cannot be "500ms"/);
  assert.deepEqual([exitCode, model.asked('unsent')], [2, []]);
  assert.equal((await world.json(['ls'])).length, sessions);
});
