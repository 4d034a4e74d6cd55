import which from 'which';
import { Failure } from './failure.ts';

export function findProgram(name: string): string | undefined {
  return which.sync(name, { nothrow: true }) ?? undefined;
}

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
export function installCommand(name: string): string[] | undefined {
  const installer = INSTALLERS.find(([manager]) => findProgram(manager));
  if (!installer) return undefined;
  const needsSudo = installer[0] !== 'brew' && process.getuid?.() !== 0;
  return [...(needsSudo ? ['sudo'] : []), ...installer, name];
}

export function requireProgram(name: string): string {
  const path = findProgram(name);
  if (path) return path;
  const command = installCommand(name)?.join(' ');
  const hint = command ? `Install it: ${command}` : 'Install it with your package manager.';
  throw new Failure('missing_program', `${name} is needed and is not on PATH.`, hint);
}
