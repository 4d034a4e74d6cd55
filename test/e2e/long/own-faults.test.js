import assert from 'node:assert/strict';
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, test } from 'node:test';
import { execa } from 'execa';
import { CALL_USAGE, calls, shell } from '../../support/model.js';
import { eventually, gate, until } from '../../support/wait.js';
import { createWorld, readFile, writeFile } from '../../support/world.js';

let world, session;

before(async () => (world = await createWorld()));
after(() => world.close());

const inBridge = (name) => join(session.bridge_dir, name);
const socketFolder = () => dirname(session.tmux.socket_path);
const chat = () => session.journal('chat').at(-1);
const echoes = (...texts) => texts.flatMap((text) => [`user: ${text}`, `assistant: You said: ${text}`]);
const modeOf = (path) => (lstatSync(path).mode & 0o777).toString(8);
const resume = async () => (session = await world.start(['--resume', session.id]));

const successorOf = (pid) =>
  until(() => session.peek().daemon_pid !== pid && session.peek().connection === 'connected');

async function assertMirrored(text) {
  await session.ask(text);
  assert.deepEqual(await session.web.lines(text), echoes(text));
}

/** `meanwhile` runs while the daemon is frozen, so that only its successor sees what that does. */
async function killDaemon(meanwhile) {
  const { daemon_pid } = session.peek();
  process.kill(daemon_pid, 'SIGSTOP');
  await meanwhile?.();
  process.kill(daemon_pid, 'SIGKILL');
  await successorOf(daemon_pid);
}

test('messages sent during boot run once each, in order', async () => {
  const held = join(world.root, 'held');
  await execa('mkfifo', [held]);
  const script = `#!/bin/sh\ncase "$*" in *--session-id*) cat '${held}';; esac\nexec '${world.env.OMNIGENT_QWEN_PATH}' "$@"\n`;
  const slowQwen = writeFile(join(world.root, 'slow-qwen'), script, { mode: 0o755 });
  const starting = world.start([], { env: { OMNIGENT_QWEN_PATH: slowQwen } });
  session = world.session(
    await until(async () => (await world.json(['ls'])).find((view) => view.connection === 'connected')),
  );
  const texts = ['early one', 'early two', 'early three'];
  for (const text of texts) await session.web.send(text);
  await until(() => session.peek().queued === 3);
  assert.equal(session.peek().ready, false);
  await execa('tee', [held], { input: '' });
  session = await starting;
  await session.turnOver('early three');
  assert.deepEqual(await session.web.lines(), echoes(...texts));
});

test('other users can read no file and reach no socket', () => {
  const folders = [dirname(dirname(session.bridge_dir)), dirname(session.bridge_dir), session.bridge_dir];
  for (const folder of [...folders, inBridge('qwen'), inBridge('snapshots'), socketFolder()])
    assert.equal(modeOf(folder), '700', folder);
  const files = readdirSync(session.bridge_dir).filter((name) => !/^(qwen|snapshots(\.lock)?)$|\.tmp$/.test(name));
  assert.ok(files.includes('journal.ndjson') && files.includes('tunnel.secret'));
  for (const name of files) assert.equal(modeOf(inBridge(name)), '600', name);
});

test('a daemon killed mid-turn, over a torn journal line, leaves qwen alone and catches up', async () => {
  const { qwen_pid } = chat();
  const rest = gate();
  const word = world.model.script({ say: ['First half, ', rest, 'second half.'] });
  await session.web.send(word);
  await session.tui.sees('First half');
  await killDaemon(() => appendFileSync(inBridge('journal.ndjson'), '{"seq":999,"at":"20'));
  rest.open();
  await session.turnOver(word);
  assert.deepEqual(await session.web.lines(word), [`user: ${word}`, 'assistant: First half, second half.']);
  assert.equal(chat().qwen_pid, qwen_pid);
  assert.ok(session.journal().every(({ seq }, index) => seq === index + 1));
});

test('an open approval and queued messages survive a kill, and none runs twice', async () => {
  const { qwen_pid } = chat();
  const word = world.model.script(calls(shell('echo ran >> count')));
  await session.web.send(word);
  await session.web.awaitCards();
  for (const text of ['queued one', 'queued two']) await session.web.send(text);
  await until(() => session.peek().queued === 2);
  await killDaemon();
  assert.deepEqual([session.peek().queued, session.peek().pending_approvals.length], [2, 1]);
  await session.web.answer((await session.web.awaitCards())[0], 'accept');
  await session.turnOver('queued two');
  assert.equal(readFile(join(world.workspace, 'count')), 'ran\n');
  assert.deepEqual(await session.web.lines(word), [
    ...[`user: ${word}`, 'call: run_shell_command', 'result', 'assistant: Done.'],
    ...echoes('queued one', 'queued two'),
  ]);
  assert.deepEqual([world.model.asked('queued ').length, chat().qwen_pid], [2, qwen_pid]);
});

const withoutPrlimit = process.platform !== 'linux' && 'only Linux can limit a running process';

test('what qwen records while the disk is full arrives once there is room', { skip: withoutPrlimit }, async () => {
  const rest = gate();
  const word = world.model.script({ say: ['No room ', rest, 'for this.'] });
  await session.web.send(word);
  await session.tui.sees('No room');
  await until(() => session.journal('user_message').at(-1).text === word);
  const { daemon_pid } = session.peek();
  const limitFiles = (bytes) => execa('prlimit', ['--pid', String(daemon_pid), `--fsize=${bytes}:`]);
  // Room for the start of one more line, which must not stay behind.
  await limitFiles(lstatSync(inBridge('journal.ndjson')).size + 20);
  rest.open();
  await until(() => readFile(inBridge('daemon.log')).includes('EFBIG'));
  await session.tui.sees('No room for this.');
  await limitFiles('unlimited');
  await session.turnOver(word);
  assert.deepEqual(await session.web.lines(word), [`user: ${word}`, 'assistant: No room for this.']);
  assert.equal(session.peek().daemon_pid, daemon_pid);
});

test('sockets that a tmp cleaner removes come back', async () => {
  rmSync(socketFolder(), { recursive: true });
  await until(() => ['tmux', 'control'].every((name) => existsSync(join(socketFolder(), name))));
  assert.equal(modeOf(socketFolder()), '700');
  await world.json(['send', session.id, 'after the cleaner', '--wait']);
  await session.tui.sees('You said: after the cleaner');
});

/** Runs `args` while a link stands in the place of `folder`. */
async function throughLink(folder, args) {
  const { daemon_pid } = session.peek();
  process.kill(daemon_pid, 'SIGSTOP');
  renameSync(folder, `${folder}-moved`);
  symlinkSync(`${folder}-moved`, folder);
  const result = await world.cli(args);
  rmSync(folder);
  renameSync(`${folder}-moved`, folder);
  process.kill(daemon_pid, 'SIGCONT');
  return result;
}

test('a link in the place of the socket folder or a state folder is refused', async () => {
  for (const folder of [socketFolder(), dirname(dirname(session.bridge_dir))]) {
    const { exitCode, stderr } = await throughLink(folder, ['send', session.id, 'through a link', '--timeout', '10']);
    assert.equal(exitCode, 1);
    assert.ok(stderr.includes(`${folder} is a link or belongs to another user.`), stderr);
  }
  const [state, elsewhere] = ['state', 'elsewhere'].map((name) => join(world.root, name));
  for (const folder of [state, elsewhere]) mkdirSync(folder);
  symlinkSync(elsewhere, join(state, 'omni-qwen'));
  const { stderr } = await world.cli(['--detach'], { env: { XDG_STATE_HOME: state } });
  assert.match(stderr, /is a link or belongs to another user/);
  assert.deepEqual([readdirSync(elsewhere), world.model.asked('through a link')], [[], []]);
});

test('a crash loop stops and says why, and a resume brings the daemon back to the same qwen', async () => {
  const { qwen_pid } = chat();
  const { daemon_pid } = session.peek();
  process.kill(daemon_pid, 'SIGSTOP');
  const journal = readFile(inBridge('journal.ndjson'));
  writeFile(inBridge('journal.ndjson'), journal.replace('"version":1', '"version":9'));
  process.kill(daemon_pid, 'SIGKILL');
  await until(() => existsSync(inBridge('daemon.gave-up')), { timeoutMs: 120_000 });
  await eventually(async () => {
    assert.match(await session.tui.format('#{E:status-left}#{E:status-right}#{E:status-format[0]}'), /keeps crashing/);
    const { status, message } = await session.status();
    assert.equal(status, 'crashed');
    assert.match(message, /kept crashing \(.*is not a journal of format 1.*qwen still runs/);
  });
  writeFile(inBridge('journal.ndjson'), journal);
  await resume();
  await assertMirrored('after the loop');
  assert.equal(chat().qwen_pid, qwen_pid);
});

/** Holds back the end of a reply until the daemon is frozen, so that only qwen's recording has it. */
async function replyUnseen(text) {
  const rest = gate();
  const word = world.model.script({ say: [`${text} `, rest, 'unseen.'] });
  await session.web.send(word);
  await session.tui.sees(text);
  process.kill(session.peek().daemon_pid, 'SIGSTOP');
  rest.open();
  // As a reply's part: the token count's record quotes the same words, and comes first.
  await until(() => readFile(chat().recording).includes(`{"text":"${text} unseen."}`));
  return [`user: ${word}`, `assistant: ${text} unseen.`];
}

test('a reboot loses nothing, and no process that got one of the stored pids is signalled', async (t) => {
  const lines = await replyUnseen('Before the reboot');
  await until(async () => {
    const left = await world.processes();
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of left) process.kill(pid, signal);
    return left.length === 0;
  });
  rmSync(socketFolder(), { recursive: true });
  const stranger = execa('cat', { reject: false });
  t.after(() => stranger.kill());
  for (const name of ['journal.ndjson', 'tmux.json', 'status.json']) {
    writeFile(inBridge(name), readFile(inBridge(name)).replaceAll(/(?<=_pid":)\d+/g, stranger.pid));
  }
  // Both hold offsets into the journal, which a pid of another length has moved.
  for (const name of ['checkpoint.json', 'cursor.json']) rmSync(inBridge(name), { force: true });
  assert.match((await session.status()).message, /gone, as after a reboot/);

  await resume();
  await assertMirrored('after the reboot');
  assert.deepEqual((await session.web.lines(lines[0])).slice(0, 2), lines);
  stranger.stdin.end();
  const { exitCode, signal } = await stranger;
  assert.deepEqual([exitCode, signal], [0, undefined]);
});

test('a killed tmux loses nothing, and the usage of the whole session is exact', async () => {
  const lines = await replyUnseen('Before tmux died');
  process.kill(JSON.parse(readFile(inBridge('tmux.json'))).server_pid, 'SIGKILL');
  process.kill(session.peek().daemon_pid, 'SIGCONT');
  await eventually(async () => assert.deepEqual(await world.processes(), []));
  assert.deepEqual(await session.web.lines(lines[0]), [...lines, 'error: qwen_crashed']);
  const { status, undelivered, usage } = await session.status();
  assert.deepEqual([status, undelivered], ['crashed', 0]);
  assert.equal(
    usage.output_tokens,
    world.model.requests.length * CALL_USAGE.output + world.sideTokens('output', session),
  );
});
