import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import which from 'which';
import type { Env } from '../environment.ts';
import { Failure } from '../failure.ts';

export const findProgram = (name: string, env: Env, from?: string): string | undefined =>
  findPrograms(name, env, from)[0];

/** The absolute paths of all programs of this name. A relative `name` or entry of PATH counts from the folder `from`. */
export function findPrograms(name: string, env: Env, from = '/'): readonly string[] {
  const path = (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => resolve(from, folder))
    .join(delimiter);
  return which.sync(name.includes('/') ? resolve(from, name) : name, { path, nothrow: true, all: true }) ?? [];
}

/** The Node that runs this process, unless a version manager has removed it since. */
export const ownNode = (env: Env) => (existsSync(process.execPath) ? process.execPath : requireProgram('node', env));

/** Each package manager with its words for an install that asks nothing. */
const INSTALLERS = [
  ['brew', 'install'],
  ['apt-get', 'install', '-y'],
  ['dnf', 'install', '-y'],
  ['pacman', '-S', '--noconfirm'],
  ['zypper', 'install', '-y'],
  ['apk', 'add'],
] as const;

/** The command that installs a system package on this machine, if it has a known package manager. */
export function installCommand(name: string, env: Env): string[] | undefined {
  const installer = INSTALLERS.find(([manager]) => findProgram(manager, env));
  if (!installer) return undefined;
  const needsSudo = installer[0] !== 'brew' && process.getuid?.() !== 0;
  return [...(needsSudo ? ['sudo'] : []), ...installer, name];
}

export function requireProgram(name: string, env: Env): string {
  const path = findProgram(name, env);
  if (path) return path;
  const command = installCommand(name, env)?.join(' ');
  const hint = command ? `Install it: ${command}` : 'Install it with your package manager.';
  throw new Failure('missing_program', `${name} is needed and is not on PATH.`, hint);
}
