// The transcript says what the model got and did.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { append, calls, mcpTool, textOf } from '../../support/model.js';
import { gate, until } from '../../support/wait.js';
import { createWorld, QWEN_SETTINGS, writeFile } from '../../support/world.js';
import { historyAt } from './support.js';

const BLOCKING_HOOK = `grep -q forbidden && echo '{"decision":"block","reason":"Not on Fridays."}'; exit 0`;
let world, session, proxy;
const proxied = [];

before(async () => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: BLOCKING_HOOK }] }] };
  world = await createWorld({ settings: { hooks } });
  // It leads to the model alone, as a company's proxy knows nothing of this machine's ports.
  proxy = createServer().on('connect', (request, socket) => {
    proxied.push(request.url);
    if (request.url !== new URL(world.model.url).host) return socket.destroy();
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    world.model.server.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  world.env.HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  session = await world.start(['--yolo']);
});
after(async () => {
  await world.close();
  proxy.close();
});

test('behind a proxy with no NO_PROXY, the model has our tools', async () => {
  const word = world.model.script(calls(mcpTool('mcp__omnigent__sys_session_get_info', {})));
  await until(async () => {
    const events = await session.ask(word);
    return events.find(({ type }) => type === 'tool_result').output.includes(session.id);
  });
  assert.deepEqual([...new Set(proxied)], [new URL(world.model.url).host]);
});

test("a prompt that the user's own hook blocks is denied, with its reason", async () => {
  const { exitCode, stdout } = await world.cli(['--json', 'send', session.id, 'a forbidden thing', '--wait']);
  const { outcome, error } = JSON.parse(stdout);
  assert.deepEqual([exitCode, outcome, error], [5, 'denied', 'Not on Fridays.']);
  await session.turnOver('forbidden');
  assert.deepEqual(await session.web.lines('forbidden'), ['user: a forbidden thing', 'notice: prompt_blocked']);
  assert.deepEqual(world.model.asked('forbidden'), []);
});

test('a call that was cut off, and that qwen discards and asks for again, shows once', async () => {
  let attempts = 0;
  const step = {
    say: 'Adding.',
    calls: [append('cut')],
    get isCutOff() {
      return attempts++ === 0;
    },
  };
  const word = world.model.script(step);
  await session.ask(word);
  assert.deepEqual([attempts, world.runsOf('cut')], [2, 1]);
  const shown = ['assistant: Adding.', 'call: run_shell_command', 'result', 'assistant: Done.'];
  assert.deepEqual((await session.web.lines(word)).slice(1), shown);
});

test('a call that was cut off each time, and that qwen runs all the same, shows with its result', async () => {
  const word = world.model.script({ calls: [append('cut-again')], isCutOff: true });
  await session.ask(word);
  assert.equal(world.runsOf('cut-again'), 1);
  assert.deepEqual((await session.web.lines(word)).slice(1), ['call: run_shell_command', 'result', 'assistant: Done.']);
});

test('a prompt that is stopped before the first word is marked, and the model lacks it after a resume too', async () => {
  const word = world.model.script({ say: [gate(), 'Never.'] });
  await session.web.send(word);
  await until(() => world.model.asked(word).length > 0);
  await world.json(['interrupt', session.id]);
  await until(async () => (await session.web.lines(word)).includes('notice: prompt_taken_back'));
  await session.ask('what now');
  assert.ok(!historyAt(world.model, 'what now').includes(word));

  await session.stop();
  writeFile(join(world.home, '.qwen/settings.json'), QWEN_SETTINGS);
  session = await world.start(['--resume', session.id]);
  await session.ask('and again');
  const prompts = world.model.asked('and again')[0].messages.map(textOf).join('\n');
  assert.deepEqual([prompts.includes(word), prompts.includes('You said: what now')], [false, true]);
});

test('a rename on the page reaches ls', async () => {
  await session.web.call('PATCH', '', { title: 'Renamed on the web' });
  assert.equal((await world.json(['ls']))[0].title, 'Renamed on the web');
  await session.web.send('/rename Renamed in qwen');
  await until(async () => (await session.status()).title === 'Renamed in qwen');
  await session.web.call('PATCH', '', { title: 'And on the web again' });
  assert.equal((await session.status()).title, 'And on the web again');
});
