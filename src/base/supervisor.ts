import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Supervised } from './supervised.ts';
import { shellQuote } from './text.ts';
import script from './supervise.sh';

/** Node has no public way to hand a listening socket to a program that is not Node. */
const descriptorOf = (listener: Server) => (listener as Server & { _handle: { fd: number } })._handle.fd;

export async function createLifeline(path: string): Promise<void> {
  if (!existsSync(path)) await execa('mkfifo', ['-m', '600', path]);
}

/**
 * Starts one of our built programs under a shell loop that restarts it, detached from this process.
 * The lifeline is held from the moment this returns. The program finds `listener` at LISTENER_FD.
 */
export async function supervise(
  files: Supervised,
  program: string,
  { args = [], listener, onGivingUp = [] }: { args?: string[]; listener?: Server; onGivingUp?: string[] },
): Promise<void> {
  await createLifeline(files.lifeline);
  rmSync(files.gaveUp, { force: true });
  const errors = openSync(files.errors, 'w', 0o600);
  const lifeline = openSync(files.lifeline, 'r+');
  const command = [process.execPath, join(import.meta.dirname, `${program}.js`), ...args];
  // Not execa: it cannot hand a child an open descriptor beyond the first three.
  spawn(
    '/bin/sh',
    ['-c', script, `omni-qwen-${program}`, files.gaveUp, onGivingUp.map(shellQuote).join(' '), ...command],
    {
      cwd: '/',
      detached: true,
      stdio: ['ignore', errors, errors, lifeline, listener ? descriptorOf(listener) : 'ignore'],
    },
  ).unref();
  closeSync(errors);
  closeSync(lifeline);
}
