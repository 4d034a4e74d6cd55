import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { calls, shell } from '../../support/model.js';
import { until } from '../../support/wait.js';
import { createWorld, writeFile } from '../../support/world.js';
import { detach, terminalWith } from './stand-in.js';

const FOCUS_OUT = '\x1b[O';

let world, session;
before(async () => {
  world = await createWorld({ env: { DISPLAY: ':71', SSH_CONNECTION: 'first' } });
  // Without a clipboard program that works, qwen copies through the terminal.
  const failing = writeFile(join(world.root, 'bin/xclip'), '#!/bin/sh\ncat >/dev/null; exit 1\n', { mode: 0o755 });
  symlinkSync(failing, join(world.root, 'bin/xsel'));
  world.env.PATH = `${join(world.root, 'bin')}:${world.env.PATH}`;
  session = await world.start();
});
after(() => world.close());

test('after a new login from iTerm2, qwen notifies in its form, and commands get the new variables', async () => {
  const login = { TERM_PROGRAM: 'iTerm.app', DISPLAY: ':72', SSH_CONNECTION: '', SSH_AUTH_SOCK: world.workspace };
  const terminal = await terminalWith(world, login, ['-c']);
  await terminal.sees('Type your message');
  const command = 'printenv DISPLAY SSH_CONNECTION >login; cd -P "$SSH_AUTH_SOCK" && pwd >>login; cat login';
  const word = world.model.script(calls(shell(command)), { say: 'Copy me' });
  await session.web.send(word);
  await until(() => session.peek().pending_approvals.length > 0);
  await terminal.type(FOCUS_OUT);
  const notification = '\x1b]9;\n\nQwen Code:\nQwen Code needs your permission to use run_shell_command\x07';
  await until(() => terminal.bytes().replaceAll('\r', '').includes(notification));

  await world.json(['approve', session.id]);
  await session.turnOver(word);
  assert.ok(world.model.told(word).includes(`:72\n\n${world.workspace}`), world.model.told(word));
  assert.equal(await detach(terminal), 0);
});

test(
  "/copy inside the user's tmux is wrapped for it",
  { skip: process.platform === 'darwin' && 'qwen uses pbcopy' },
  async () => {
    const terminal = await terminalWith(world, { TMUX: 'theirs,1,0' }, ['-c']);
    await terminal.sees('Copy me');
    await session.web.send('/copy');
    await until(() => terminal.bytes().includes(`\x1bPtmux;\x1b\x1b]52;c;${btoa('Copy me')}\x07\x1b\\`));
  },
);
