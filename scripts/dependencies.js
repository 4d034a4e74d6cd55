// Installs the dependencies when they are missing or out of date. It can use Node's own modules alone.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

export const changedAt = (name) => statSync(join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** What it prints goes to stderr, because the command that follows may print data. */
export function succeeds([program, ...args]) {
  return spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] }).status === 0;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

export function installDependencies() {
  console.error('Installing the dependencies.');
  // Not `npm ci`: it refuses a lock file that lacks some of qwen's optional packages for other platforms.
  const here = ['--global=false', '--location=project', `--prefix=${root}`, '--dry-run=false'];
  const install = ['npm', 'install', '--no-save', '--include=dev', '--ignore-scripts', '--loglevel=error', ...here];
  if (!succeeds(install)) fail('The dependencies could not be installed. Run: npm install');
}
