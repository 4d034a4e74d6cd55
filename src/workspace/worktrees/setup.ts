// Runs the user's set-up command in a new worktree, once.
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../../base/environment.ts';
import { withLock } from '../../base/lock.ts';
import { pollFor } from '../../base/timing.ts';
import { Git } from '../git.ts';
import { canBeBroughtBack, stamped } from './brought.ts';
import { SLOW } from './describe.ts';
import { differencesIn, IGNORED } from './losses.ts';
import { linkedAt, recordIn } from './record.ts';

const GRACE_MS = 2000;

export interface Setup {
  command: string;
  path: string;
  /** The file that has all of its output. */
  log: string;
}

interface Given {
  commandFor: (repository: string) => string | undefined;
  onStart: (setup: Setup) => void;
  /** Ends the command with all that it has started. */
  signal: AbortSignal;
  /** Whether a command that was ended so is to run again at the next start. */
  staysDue: () => boolean;
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // All of it has ended.
  }
}

/** It has no terminal, so a question fails and does not hang. What it leaves running holds no pipe of ours open. */
async function run({ command, path, log }: Setup, signal: AbortSignal, env: Env): Promise<number | undefined> {
  const child = execa('bash', ['-c', 'exec bash -c "$1" >>"$2" 2>&1', 'bash', command, log], {
    cwd: path,
    env,
    extendEnv: false,
    stdio: 'ignore',
    detached: true,
    reject: false,
  });
  const { pid } = child;
  const end = () => {
    if (!pid) return;
    signalGroup(pid, 'SIGTERM');
    setTimeout(() => signalGroup(pid, 'SIGKILL'), GRACE_MS).unref();
  };
  signal.addEventListener('abort', end);
  const { exitCode } = await child;
  signal.removeEventListener('abort', end);
  if (signal.aborted && pid) signalGroup(pid, 'SIGKILL');
  return exitCode;
}

/** Resolves to its exit code, if it ran to an end. While another session has it running, this one only waits. */
export async function setUp(folder: string, given: Given, env: Env): Promise<number | undefined> {
  const { signal } = given;
  const linked = linkedAt(folder);
  if (!linked) return undefined;
  const file = recordIn(linked.gitDir);
  const found = file.read();
  if (found?.setup !== 'due') return undefined;
  const command = given.commandFor(found.repository);
  if (!command) return void file.write({ ...found, setup: 'none' });
  const setup = { command, path: linked.path, log: join(linked.gitDir, 'omni-qwen-setup.log') };
  closeSync(openSync(setup.log, 'a', 0o600));
  given.onStart(setup);
  const git = Git.inert(linked.path, env, SLOW);
  // A file that git does not ignore may be what somebody wrote meanwhile.
  const paths = async () => (await differencesIn(git)).flatMap(({ path, kind }) => (kind === IGNORED ? path : []));
  const once = async () => {
    if (file.read()?.setup !== 'due') return 0;
    const before = new Set((await paths()).filter((path) => !canBeBroughtBack(path, linked.path, file.read())));
    const exitCode = signal.aborted ? undefined : await run(setup, signal, env);
    const made = await stamped((await paths()).filter((path) => !before.has(path)));
    const record = file.read() ?? found;
    file.write({ ...record, brought: { ...record.brought, ...made }, setup: given.staysDue() ? 'due' : 'ran' });
    return exitCode;
  };
  return withLock(file.path, once, (attempt) => pollFor(attempt, { everyMs: 200, signal }));
}
