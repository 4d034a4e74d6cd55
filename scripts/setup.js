// Makes a fresh clone ready to run. It uses Node's own modules alone until the dependencies are there.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (name) => statSync(join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** What it prints goes to stderr, because the command that follows may print data. */
function succeeds([program, ...args]) {
  return spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] }).status === 0;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing the dependencies.');
  // Not `npm ci`: it refuses a lock file that lacks some of qwen's optional packages for other platforms.
  const install = ['npm', 'install', '--no-save', '--include=dev', '--ignore-scripts', '--loglevel=error'];
  if (!succeeds(install)) fail('The dependencies could not be installed. Run: npm install');
}

const { tsImport } = await import('tsx/esm/api');
const { findProgram, installCommand } = await tsImport('../src/base/programs.ts', import.meta.url);

for (const name of ['tmux', 'curl'].filter((program) => !findProgram(program))) {
  const command = installCommand(name);
  if (!command) fail(`${name} is needed. Install it with your package manager.`);
  // With -n, sudo fails instead of asking for a password.
  const unattended = command[0] === 'sudo' ? ['sudo', '-n', ...command.slice(1)] : command;
  const apt = unattended.indexOf('apt-get');
  console.error(`Installing ${name}.`);
  if (apt >= 0) succeeds([...unattended.slice(0, apt + 1), 'update', '-qq']);
  if (!succeeds(unattended))
    fail(`${name} is needed, and could not be installed unattended. Run: ${command.join(' ')}`);
}

await import('./build.js');
