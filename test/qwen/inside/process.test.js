import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { EventEmitter, once } from 'node:events';
import { appendFileSync, rmSync, unwatchFile, watchFile } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { Cancels } from '../../../src/qwen/inside/cancels.ts';
import { DirectHook } from '../../../src/qwen/inside/direct-hook.ts';
import { skipSupervisor } from '../../../src/qwen/inside/one-process.ts';
import { quickenInput } from '../../../src/qwen/inside/quick-input.ts';
import { renderOutsideAgents } from '../../../src/qwen/inside/render-context.ts';
import { Report } from '../../../src/qwen/inside/report.ts';
import { followVariables, restoreNodeOptions } from '../../../src/qwen/inside/variables.ts';
import { readFile, writeFile } from '../../support/files.js';
import { ROOT, scratchFolder } from '../../support/paths.js';
import { until } from '../../support/wait.js';

function launchFolder(t) {
  const folder = scratchFolder();
  t.after(() => rmSync(folder, { recursive: true }));
  return { folder, script: writeFile(join(folder, 'cli.js'), '') };
}

test('only the process that runs the hooks reports, and keeps its report current', (t) => {
  const { folder, script } = launchFolder(t);
  const report = new Report(folder);
  report.prove('view');
  assert.equal(readFile(join(folder, 'guard.json')), undefined);
  report.publish(script);
  report.prove('timers');
  assert.deepEqual(JSON.parse(readFile(join(folder, 'guard.json'))), {
    pid: process.pid,
    root: folder,
    patches: ['view', 'timers'],
  });
});

test("qwen's commands get the user's NODE_OPTIONS, and the variables of the latest login", async (t) => {
  const env = { NODE_OPTIONS: '--require "/a \\" b/guard.cjs" --no-deprecation', DISPLAY: ':0' };
  restoreNodeOptions(env);
  const file = writeFile(join(launchFolder(t).folder, 'variables'), '{"SSH_TTY":"old"}\n');
  followVariables(file, env);
  appendFileSync(file, '{"SSH_TTY":"new","DISPLAY":null}\n{"half');
  await until(() => env.SSH_TTY === 'new');
  assert.deepEqual(env, { NODE_OPTIONS: '--no-deprecation', SSH_TTY: 'new' });
});

test('a cancel aborts the named calls that are in their hooks, and no later one with the same id', async (t) => {
  class Controller extends AbortController {
    get signal() {
      return super.signal;
    }
  }
  const [cancels, bus] = [new Cancels(Controller.prototype), new EventEmitter()];
  const file = writeFile(join(launchFolder(t).folder, 'cancels'), '');
  cancels.watch(bus);
  cancels.follow(file);
  function inHook(correlationId, tool_call_id) {
    const signal = cancels.wrapAny(AbortSignal.any)([new Controller().signal, new AbortController().signal]);
    bus.emit('hook-execution-request', { correlationId, eventName: 'PreToolUse', input: { tool_call_id }, signal });
    return signal;
  }
  const [over, named, other] = [inHook(1, 'a'), inHook(2, 'b'), inHook(3, 'c')];
  bus.emit('hook-execution-response', { correlationId: 1 });
  appendFileSync(file, '["a","b"]\n');
  await until(() => named.aborted);
  assert.deepEqual([over.aborted, other.aborted], [false, false]);
  const later = inHook(4, 'b');
  appendFileSync(file, '["c"]\n');
  await until(() => other.aborted);
  assert.equal(later.aborted, false);
});

test("a render that an agent causes has the first render's context, and other work keeps its own", async () => {
  const agent = new AsyncLocalStorage();
  const queue = renderOutsideAgents(queueMicrotask, () => {});
  const render = () =>
    new Promise((resolve) => queue(() => resolve([agent.getStore(), 'processRootScheduleInMicrotask'][0])));
  const other = () => new Promise((resolve) => queue(() => resolve(agent.getStore())));
  await render();
  assert.deepEqual(await Promise.all([render, other].map((work) => agent.run('agent', work))), [undefined, 'agent']);
});

test('the launcher restarts qwen itself on the build of the plan, and on no other', (t) => {
  const { folder, script } = launchFolder(t);
  const startsWith = (root) => {
    writeFile(join(folder, 'speedups.json'), { root });
    const [codes, starts] = [[42, 7], []];
    const spawnSync = (_, __, { env }) => (starts.push(env.QWEN_CODE_NO_RELAUNCH), { status: codes.shift() });
    const env = { QWEN_CODE_LAUNCHER_PID: `${process.pid}` };
    return [skipSupervisor(spawnSync, folder)('node', ['--expose-gc', script], { env }).status, starts];
  };
  assert.deepEqual(startsWith(folder), [7, ['true', 'true']]);
  assert.deepEqual(startsWith('/another'), [42, [undefined]]);
});

test("a line in the input file rings qwen's poller, which would not look for an hour", async (t) => {
  const file = writeFile(join(launchFolder(t).folder, 'input.ndjson'), '');
  const poll = t.mock.fn();
  watchFile(file, { interval: 3_600_000 }, poll);
  t.after(() => unwatchFile(file));
  quickenInput(file);
  appendFileSync(file, '\n');
  assert.ok(await until(() => poll.mock.callCount()));
});

test("a direct hook has the daemon's reply, and falls back on the script without one", async (t) => {
  const { folder } = launchFolder(t);
  const controlSocket = join(folder, 'control');
  const daemon = createServer(async (request, response) => response.end(`${request.url} ${await text(request)}`));
  await once(daemon.listen(controlSocket), 'listening');
  const replyOf = async () => {
    const startScript = () => execa('cat', { buffer: false });
    const hook = new DirectHook({ name: 'PreToolUse', plan: { controlSocket }, folder, startScript });
    hook.stdin.end('payload');
    return String((await once(hook.stdout, 'data'))[0]);
  };
  assert.match(await replyOf(), /^\/hook\?waited=\d+&event=PreToolUse payload$/);
  await once(daemon.close(), 'close');
  assert.equal(await replyOf(), 'payload');
});

test('a qwen that is being probed reaches only the loopback host, and ends with its prober', async (t) => {
  const server = createServer((_, response) => response.end('reached'));
  await once(server.listen(0, '127.0.0.2'), 'listening');
  t.after(() => server.close());
  const program = `fetch('http://127.0.0.2:${server.address().port}').catch((error) => console.log(error.cause.message));
    setInterval(() => {}, 1000);`;
  const prober = execa('true');
  await prober;
  const options = { env: { OMNI_QWEN_PROBER: `${prober.pid}` }, reject: false };
  const { stdout, exitCode } = await execa(
    process.execPath,
    ['-r', join(ROOT, 'dist/confine.js'), '-e', program],
    options,
  );
  assert.deepEqual([stdout, exitCode], ['A qwen that is being probed has no network', 1]);
});
