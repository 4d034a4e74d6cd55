import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import which from 'which';
import { readFile, writeFile } from '../../support/files.js';
import { eventually, until } from '../../support/wait.js';
import { outputOf, standInWorld } from './stand-in.js';

const TMUX = which.sync('tmux');
const MKFIFO = which.sync('mkfifo');

/** A tmux that runs `action` once it has started a server, before it has told the command so. */
const tmuxThat = (action) =>
  `#!/bin/sh\ncase "$*" in *new-session*) ${TMUX} "$@" >/dev/null; ${action};; *) exec ${TMUX} "$@";; esac\n`;

const nothingRuns = (world) => eventually(async () => assert.deepEqual(await world.commandLines(), []));

test('a command that is killed just as tmux starts leaves a session that is listed, and stops', async (context) => {
  const world = await standInWorld(context);
  world.program('tmux', tmuxThat('kill -9 $PPID'));
  assert.equal((await world.cli(['--detach'])).signal, 'SIGKILL');
  const [session] = await world.json(['ls']);
  await world.session(session).tui.sees('Type your message');
  assert.match((await world.json(['status', session.id])).message, /qwen still runs/);
  assert.equal((await world.json(['stop', session.id])).status, 'ended');
  await nothingRuns(world);
});

test('Ctrl+C in any program that a start runs exits with 130, and leaves nothing', async (context) => {
  const world = await standInWorld(context);
  const held = join(world.root, 'held');
  const hold = `: >${held}; exec sleep 600`;
  const mkfifoOf = (name) => `#!/bin/sh\ncase "$*" in */${name}) ${hold};; esac; exec ${MKFIFO} "$@"\n`;
  for (const [name, script] of [
    ['tmux', `#!/bin/sh\n${hold}\n`],
    ['mkfifo', mkfifoOf('alive')],
    ['mkfifo', mkfifoOf('daemon.alive')],
    ['tmux', tmuxThat(hold)],
  ]) {
    const program = world.program(name, script);
    const command = world.cli(['--detach'], { detached: true });
    await until(() => existsSync(held));
    process.kill(-command.pid, 'SIGINT');
    const { exitCode, stderr } = await command;
    assert.equal(exitCode, 130, stderr);
    assert.match(stderr, /^omni-qwen: Interrupted\./);
    await nothingRuns(world);
    assert.doesNotMatch(readdirSync(world.env.TMPDIR).join(), /omni-qwen/);
    for (const path of [program, held]) rmSync(path);
  }
  assert.deepEqual(await world.json(['ls']), []);
});

test('a key in an address is neither stored nor printed, even one that the first release stored', async (context) => {
  const world = await standInWorld(context);
  const args = ['--yolo', '--openai-base-url', 'http://127.0.0.1:1/v1?k=hunter2'];
  const session = await world.start(args);
  const file = join(session.bridge_dir, 'session.json');
  assert.match(await outputOf(session, 'echo "$@"'), /hunter2/);
  assert.doesNotMatch(readFile(file), /hunter2/);
  await session.stop();

  const storeAsFirstRelease = () =>
    writeFile(file, { ...JSON.parse(readFile(file)), qwen_args: args, withheld_args: [] });
  storeAsFirstRelease();
  await world.json(['ls']);
  assert.doesNotMatch(readFile(file), /hunter2/);

  storeAsFirstRelease();
  world.program('qwen', readFile(world.env.OMNIGENT_QWEN_PATH).replace('"$@"', '"${@/--resume/--session-id}"'));
  const refusal = await world.cli(['--detach', '--resume', session.id]);
  assert.match(refusal.stderr, /another --openai-base-url, so its history would go to another provider/);
  const { stdout, stderr } = await world.cli(['--detach', '--json', '--resume', session.id, '--new-provider']);
  assert.match(stderr, /again: --yolo\n.*secrets are not stored: --openai-base-url\./);
  assert.doesNotMatch(refusal.stderr + stdout + stderr + readFile(file), /hunter2/);
});

test('piped input with bytes that are not UTF-8 is taken', async (context) => {
  const world = await standInWorld(context);
  const session = await world.start();
  const input = Buffer.from('caf\xe9 \xff', 'latin1');
  await world.json(['send', session.id, '-'], { input });
  await world.json(['--detach', '-c', '-p', 'Review this'], { input });
  const texts = session.journal('input_queued').map(({ text }) => text);
  assert.deepEqual(texts, ['caf\ufffd \ufffd', 'caf\ufffd \ufffd\n\nReview this']);
});
