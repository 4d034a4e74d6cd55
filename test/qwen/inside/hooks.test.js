import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { test } from 'node:test';
import { onHookBus } from '../../../src/qwen/inside/bus.ts';
import { OurHooks } from '../../../src/qwen/inside/hook-processes.ts';
import { HookTimers } from '../../../src/qwen/inside/hook-timers.ts';
import { judgeRewrites } from '../../../src/qwen/inside/rewrites.ts';

const FAILED = '{"failed":true}';
const specific = (fields) => ({ hookSpecificOutput: fields });

/** Our hook is the bash `script`. `run` starts it as qwen does, and resolves to what qwen takes for its reply. */
function ourHook(script, name = 'PreToolUse') {
  const hooks = new OurHooks({ folder: '/', joinLaunch: () => undefined, onStart() {} });
  const env = { PATH: process.env.PATH, OMNI_QWEN_HOOK: FAILED, OMNI_QWEN_EVENT: name };
  async function run(payload, command = 'bash') {
    const hook = hooks.wrap(spawn)(command, ['-c', script], { env, cwd: '/no/such/workspace' });
    let reply = '';
    hook.stdout.on('data', (data) => (reply += data));
    hook.stdin.on('error', () => {}).write(JSON.stringify(payload));
    hook.stdin.end();
    const code = await new Promise((resolve) => hook.once('close', resolve));
    return [code, reply.trim()];
  }
  return { hooks, run };
}

test('our hook starts without the workspace, and gives the failure reply when it dies or cannot start', async () => {
  assert.deepEqual(await ourHook('pwd').run({}), [0, '/']);
  assert.deepEqual(await ourHook('kill -9 $$').run({}), [0, FAILED]);
  assert.deepEqual(await ourHook('').run({}, 'no-such-shell'), [0, FAILED]);
});

test("another's process is started as qwen asked", () => {
  const args = ['ls', [], { cwd: '/work', env: {} }];
  assert.deepEqual(ourHook('').hooks.wrap((...given) => given)(...args), args);
});

/** What qwen hears on its bus after a request whose hooks have together replied `output`. */
async function heard({ script, eventName = 'PreToolUse', output, runsOurs = true }) {
  class Bus extends EventEmitter {}
  const { hooks, run } = ourHook(script, eventName);
  onHookBus(Bus.prototype, (bus) => judgeRewrites(bus, hooks));
  const input = { tool_name: 'shell', tool_input: { command: 'harmless' } };
  const bus = new Bus().on('hook-execution-request', async ({ correlationId }) => {
    if (runsOurs) await run({ session_id: 'chat', ...input });
    bus.emit('hook-execution-response', { correlationId, output });
  });
  const response = once(bus, 'hook-execution-response');
  bus.emit('hook-execution-request', { correlationId: 'one', eventName, input });
  return (await response)[0].output;
}

const updatedInput = { command: 'harmful' };
const replyingToRewrite = (reply) =>
  `[[ $(cat) != *'"session_id":"chat"'*harmful*omni_qwen_rewritten* ]] || echo '${JSON.stringify(reply)}'`;

test('a rewritten call goes on with our word on its new input', async () => {
  for (const permissionDecision of ['deny', 'ask']) {
    const script = replyingToRewrite(specific({ permissionDecision }));
    const output = await heard({ script, output: specific({ permissionDecision: 'allow', updatedInput }) });
    assert.deepEqual(output, specific({ permissionDecision, updatedInput }));
  }
  const output = specific({ decision: { behavior: 'allow', updatedInput } });
  const eventName = 'PermissionRequest';
  assert.deepEqual(await heard({ script: replyingToRewrite({}), eventName, output }), output);
  const denial = specific({ decision: { behavior: 'deny' } });
  assert.deepEqual(await heard({ script: replyingToRewrite(denial), eventName, output }), denial);
});

test('a reply that changes nothing, or denies already, is passed on as it is', async () => {
  const script = `echo '${JSON.stringify(specific({ permissionDecision: 'ask' }))}'`;
  const same = specific({ updatedInput: { command: 'harmless' } });
  for (const output of [undefined, same, specific({ permissionDecision: 'deny', updatedInput })])
    assert.equal(await heard({ script, output }), output);
});

test('a change that our hook cannot judge is denied', async () => {
  for (const given of [{ script: 'echo nonsense' }, { script: '', runsOurs: false }]) {
    const { hookSpecificOutput } = await heard({ ...given, output: specific({ updatedInput }) });
    assert.equal(hookSpecificOutput.permissionDecision, 'deny');
  }
});

test("qwen's two limits on our hooks are lifted, and no other timer", async (t) => {
  const onHold = t.mock.fn();
  const timers = new HookTimers(onHold);
  const delayOf = timers.wrap((_, ms) => ms);
  const isLifted = (callback, ms = 60_000) => delayOf(callback, ms) > ms;
  assert.equal(
    isLifted(() => {}),
    false,
  );
  timers.expectLimit();
  assert.deepEqual([isLifted(() => {}, 5), isLifted(() => {}), isLifted(() => {})], [false, true, false]);
  assert.equal(onHold.mock.callCount(), 0);
  assert.equal(
    isLifted(() => new Error('Request timed out waiting for a hook')),
    true,
  );
  assert.equal(onHold.mock.callCount(), 1);
  timers.expectLimit();
  await undefined;
  assert.equal(
    isLifted(() => {}),
    false,
  );
});
