import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { readText } from '../files.ts';
import { pollFor } from '../timing.ts';
import { ownNode } from './programs.ts';

export type Program = 'daemon' | 'server' | 'host';

const LOOK_EVERY_MS = 2000;
/** Any code but 0 makes the supervisor start the program again. */
const RESTART_EXIT_CODE = 75;

/** A script of the installed build that prints "ready" once all of that build is there. */
export const READY_SCRIPT = join(import.meta.dirname, 'ready.cjs');

const installedBuild = () => readText(join(import.meta.dirname, 'build.json'));

/** False while the package is missing or half written. */
export function canStart(program: Program): Promise<boolean> {
  return new Promise((resolve) =>
    execFile(ownNode(process.env), [READY_SCRIPT, program], { env: {} }, (_error, stdout) =>
      resolve(stdout === 'ready\n'),
    ),
  );
}

/** Resolves once another build has taken the place of the running one, and can start. Call at the process's start. */
export async function upgraded(program: Program): Promise<void> {
  const running = installedBuild();
  const isReplaced = async () => ![running, undefined].includes(installedBuild()) && canStart(program);
  // A package that cannot be read at this moment is looked at again.
  await pollFor(() => isReplaced().catch(() => false), { everyMs: LOOK_EVERY_MS });
}

/** For a supervised program, which could not load the rest of its own build after an upgrade. */
export function restartOnUpgrade(program: Program): void {
  void upgraded(program).then(() => process.exit(RESTART_EXIT_CODE));
}
