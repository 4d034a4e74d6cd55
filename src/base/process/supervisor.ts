import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { childOptions, type Env } from '../environment.ts';
import { ownNode } from './programs.ts';
import { USERS_NODE_OPTIONS, type Supervised } from './supervised.ts';
import { shellQuote } from '../text.ts';
import { READY_SCRIPT, type Program } from './upgrade.ts';
import script from './supervise.sh';

/** V8 would grow its space for new objects to 32 MB in a busy minute, and keep it through the idle hours. */
const SMALL_YOUNG_HEAP = '--max-semi-space-size=1';

/** Node has no public way to hand a listening socket to a program that is not Node. */
const descriptorOf = (listener: Server) => (listener as Server & { _handle: { fd: number } })._handle.fd;

/** A project's NODE_OPTIONS can load its own files. Our programs take only those that say how a server is reached. */
function withoutPreloads({ NODE_OPTIONS, ...env }: Env): Env {
  const kept = NODE_OPTIONS?.match(/(?<!\S)--(use-\w+-ca|dns-result-order=|tls-|(no-)?network-family-)\S*/g)?.join(' ');
  return { ...env, NODE_OPTIONS: kept, [USERS_NODE_OPTIONS]: NODE_OPTIONS };
}

export async function createLifeline(path: string, env: Env): Promise<void> {
  if (!existsSync(path)) await execa('mkfifo', ['-m', '600', path], childOptions(env));
}

/**
 * Starts one of our built programs under a shell loop that restarts it, detached from this process.
 * The lifeline is held from the moment this returns. The program finds `listener` at LISTENER_FD.
 */
export async function supervise(
  files: Supervised,
  program: Program,
  {
    env,
    args = [],
    listener,
    onGivingUp = [],
  }: { env: Env; args?: string[]; listener?: Server; onGivingUp?: string[] },
): Promise<void> {
  await createLifeline(files.lifeline, env);
  rmSync(files.gaveUp, { force: true });
  const errors = openSync(files.errors, 'w', 0o600);
  const lifeline = openSync(files.lifeline, 'r+');
  const command = [ownNode(env), SMALL_YOUNG_HEAP, join(import.meta.dirname, `${program}.js`), ...args];
  // Not execa: it cannot hand a child an open descriptor beyond the first three.
  spawn(
    '/bin/sh',
    [
      '-c',
      script,
      `omni-qwen-${program}`,
      files.gaveUp,
      onGivingUp.map(shellQuote).join(' '),
      READY_SCRIPT,
      ...command,
    ],
    {
      cwd: '/',
      env: withoutPreloads(env),
      detached: true,
      stdio: ['ignore', errors, errors, lifeline, listener ? descriptorOf(listener) : 'ignore'],
    },
  ).unref();
  closeSync(errors);
  closeSync(lifeline);
}
