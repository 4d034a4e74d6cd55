import { join } from 'node:path';
import { Failure, messageOf } from '../failure.ts';
import { readText } from '../files.ts';
import { isHeld } from './lifeline.ts';

export const LISTENER_FD = 4;

/** Carries the user's NODE_OPTIONS past the start of a program of ours, for the programs that this starts. */
export const USERS_NODE_OPTIONS = 'OMNI_QWEN_NODE_OPTIONS';

/** Call first in a supervised program. The last line that it writes at a crash is what the user is shown. */
export function beginSupervised(): void {
  const { env } = process;
  if (env[USERS_NODE_OPTIONS]) env.NODE_OPTIONS = env[USERS_NODE_OPTIONS];
  delete env[USERS_NODE_OPTIONS];
  process.on('uncaughtException', (error) => {
    console.error(`${error.stack}\n${error instanceof Failure ? `${error.message} ${error.hint}` : messageOf(error)}`);
    process.exit(1);
  });
}

/** What a supervised program leaves on disk for others to ask about it. */
export class Supervised {
  readonly lifeline: string;
  readonly errors: string;
  readonly gaveUp: string;

  constructor(folder: string, name: string) {
    this.lifeline = join(folder, `${name}.alive`);
    this.errors = join(folder, `${name}.err`);
    this.gaveUp = join(folder, `${name}.gave-up`);
  }

  /** True also in the moment between a crash and the restart. */
  isAlive(): boolean {
    return isHeld(this.lifeline);
  }

  /** Why the supervisor stopped restarting the program, if it did. */
  crashLoop(): string | undefined {
    const code = readText(this.gaveUp)?.trim();
    if (code === undefined) return undefined;
    return readText(this.errors)?.trim().split('\n').at(-1)?.slice(0, 500) || `exit code ${code}`;
  }
}
