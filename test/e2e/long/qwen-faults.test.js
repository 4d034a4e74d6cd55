import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { appendFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { crc32, deflateSync } from 'node:zlib';
import { execa } from 'execa';
import { calls, shell, textOf } from '../../support/model.js';
import { eventually, gate, until } from '../../support/wait.js';
import { createWorld, readFile } from '../../support/world.js';

let world, terminal, session;

before(async () => {
  // qwen sends pictures only to a model that it knows can see.
  world = await createWorld({ env: { OPENAI_MODEL: 'qwen3-vl-plus' }, stockQwen: true });
  terminal = await world.terminal([]);
  await terminal.sees('Type your message');
  session = world.session((await world.json(['ls']))[0]);
  await until(() => session.peek().status === 'idle');
});
after(() => world.close());

/** A PNG that no encoder can make small. */
function noisyPicture(side) {
  const word = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const rows = Array.from({ length: side }, () => Buffer.concat([Buffer.of(0), randomBytes(side * 3)]));
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([word(side), word(side), Buffer.of(8, 2, 0, 0, 0)])),
    chunk('IDAT', deflateSync(Buffer.concat(rows))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

const chat = () => session.journal('chat').at(-1);
const notices = (code) => session.journal('notice').filter((notice) => notice.code === code);
const appending = (file) => world.model.script(calls(shell(`echo ran >> ${file}`)));
const launchFiles = () =>
  readdirSync(join(session.bridge_dir, 'qwen')).map((name) => join(session.bridge_dir, 'qwen', name));
const streamFile = () => launchFiles().find((path) => /stream-\d+\.ndjson$/.test(path));
const lastHistory = () => world.model.requests.at(-1).messages.map(textOf).join('\n');

test('a picture kills the stream, the web is told, and the transcript goes on', async () => {
  await session.ask('remember the walrus');
  writeFileSync(join(world.workspace, 'noise.png'), noisyPicture(1500));
  await session.ask(`@noise.png ${world.model.script({ say: 'Only noise.' })}`);
  await session.ask('and after it');
  await until(() => notices('stream_lost').length > 0);
  await eventually(async () => assert.ok((await session.web.lines()).includes('notice: stream_lost')));
  assert.deepEqual(
    (await session.web.lines()).filter((line) => line.startsWith('assistant')),
    ['You said: remember the walrus', 'Only noise.', 'You said: and after it'].map((text) => `assistant: ${text}`),
  );
});

test('with the stream dead, an approval is reported as waiting at the terminal', async () => {
  const word = appending('at-terminal');
  await session.web.send(word);
  await until(() => session.peek().status === 'needs_input');
  assert.match((await session.status()).waiting_on, /^the terminal, where qwen asks for an approval/);
  assert.deepEqual(await session.web.cards(), []);
  await terminal.press('Enter');
  await session.turnOver(word);
  assert.equal(readFile(join(world.workspace, 'at-terminal')), 'ran\n');
  assert.deepEqual((await session.web.lines(word)).slice(1), ['call: run_shell_command', 'result', 'assistant: Done.']);
  assert.deepEqual(session.journal('relaunch'), []);
});

test('once nobody is attached, qwen is relaunched with its history and its mode, and cards work again', async () => {
  const { qwen_pid } = chat();
  // No prompt follows, so no hook tells of this change.
  await terminal.press('BTab');
  await terminal.sees(/auto-accept edits/i);
  const before = await session.web.lines();
  await terminal.press('C-\\');
  await until(() => chat().qwen_pid !== qwen_pid);
  await session.tui.sees('Type your message');
  assert.match(await session.tui.screen(), /auto-accept edits/i);

  const word = appending('by-card');
  await session.web.send(word);
  const [card] = await session.web.awaitCards();
  await session.web.answer(card, 'accept');
  await session.turnOver(word);
  assert.equal(readFile(join(world.workspace, 'by-card')), 'ran\n');
  assert.match(lastHistory(), /remember the walrus/);
  assert.deepEqual(await session.web.lines(), [
    ...before,
    ...[`user: ${word}`, 'call: run_shell_command', 'result', 'assistant: Done.'],
  ]);
  assert.equal(notices('stream_lost').length, 1);
});

test('a rewind is noted, and what it took back stays on the web', async () => {
  await session.ask('forget the heron');
  await session.tui.rewind();
  await until(() => notices('rewound').length > 0);
  await session.ask('a new branch');
  assert.doesNotMatch(lastHistory(), /heron/);
  assert.deepEqual(
    (await session.web.lines('forget the heron')).filter((line) => !line.startsWith('command')),
    [
      ...['user: forget the heron', 'assistant: You said: forget the heron', 'notice: rewound'],
      ...['user: a new branch', 'assistant: You said: a new branch'],
    ],
  );
});

test('a lone surrogate in a reply is stored as a replacement character', async () => {
  const word = world.model.script({ say: 'half \ud83d a pair' });
  await session.ask(word);
  assert.deepEqual(await session.web.lines(word), [`user: ${word}`, 'assistant: half \ufffd a pair']);
});

const withoutFallocate = process.platform !== 'linux' && 'only Linux has fallocate';

test('a large stream file gives its space back, and the stream goes on', { skip: withoutFallocate }, async () => {
  const usedMiB = () => statSync(streamFile()).blocks / 2048;
  // The space of a long session, without the wait for it.
  await execa('fallocate', ['--keep-size', '--length', '9MiB', streamFile()]);
  await session.ask('fill it up');
  await until(() => usedMiB() < 1);
  const word = appending('after-trim');
  await session.web.send(word);
  await session.web.answer((await session.web.awaitCards())[0], 'accept');
  await session.turnOver(word);
  assert.equal(readFile(join(world.workspace, 'after-trim')), 'ran\n');
  assert.deepEqual([usedMiB() < 1, notices('stream_lost').length], [true, 1]);
});

test('a turn whose closing hook is lost still ends', async () => {
  const rest = gate();
  const word = world.model.script({ say: ['No hook ', rest, 'follows.'] });
  await session.web.send(word);
  await session.tui.sees('No hook');
  const { daemon_pid } = session.peek();
  process.kill(daemon_pid, 'SIGSTOP');
  rest.open();
  const isIdleHook = (path) => /hook-.*\.json$/.test(path) && readFile(path).includes('idle_prompt');
  rmSync(await until(() => launchFiles().find(isIdleHook)));
  process.kill(daemon_pid, 'SIGCONT');
  assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
  assert.deepEqual(await session.web.lines(word), [`user: ${word}`, 'assistant: No hook follows.']);
});

test('malformed and unknown lines in the stream and the recording are passed over', async () => {
  const { daemon_pid } = session.peek();
  const junk = Buffer.concat([Buffer.from('{"type":\nnull\n{"type":"novel"}\n\n'), Buffer.of(0xff, 0, 0x0a)]);
  for (const path of [streamFile(), chat().recording]) appendFileSync(path, junk);
  await session.ask('past the junk');
  assert.deepEqual(await session.web.lines('past the junk'), [
    'user: past the junk',
    'assistant: You said: past the junk',
  ]);
  assert.equal(session.peek().daemon_pid, daemon_pid);
});
