import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Supervised } from './supervised.ts';
import script from './supervise.sh';

/**
 * Starts one of our built programs under a shell loop that restarts it, detached from this process.
 * The lifeline is held from the moment this returns.
 */
export async function supervise(files: Supervised, program: string, args: string[]): Promise<void> {
  if (!existsSync(files.lifeline)) await execa('mkfifo', ['-m', '600', files.lifeline]);
  rmSync(files.gaveUp, { force: true });
  const errors = openSync(files.errors, 'w', 0o600);
  const lifeline = openSync(files.lifeline, 'r+');
  const command = [process.execPath, fileURLToPath(new URL(`${program}.js`, import.meta.url)), ...args];
  // Not execa: it cannot hand a child an open descriptor beyond the first three.
  spawn('/bin/sh', ['-c', script, `omni-qwen-${program}`, files.gaveUp, ...command], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', errors, errors, lifeline],
  }).unref();
  closeSync(errors);
  closeSync(lifeline);
}
