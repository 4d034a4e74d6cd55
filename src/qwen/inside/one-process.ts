// qwen's launcher starts a supervisor, which loads the whole program only to start it again as its child.
// Here the launcher starts that child itself and restarts it. An update is still the real supervisor's work.
import type { spawnSync, SpawnSyncOptions, SpawnSyncReturns } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { needsFreshProcess } from './boot-settings.ts';
import { planFor } from './plan.ts';

const RESTART = 42;
const UPDATE_AND_RESTART = 43;
const UPDATE_ON_EXIT = 'qwen-code:update-on-exit';
/** Marks the process that runs without a supervisor. */
const ALONE = 'OMNI_QWEN_ALONE';
/** Has a supervisor's child end at once with this code, as the process without one has just done. */
const REPEAT_EXIT = 'OMNI_QWEN_REPEAT_EXIT';

type Result = SpawnSyncReturns<unknown>;

const updateRequest = (folder: string) => join(folder, 'update-on-exit');

/** The script that the launcher is about to start, if these are the arguments of that spawnSync. */
function launchedScript([, words, options]: unknown[]): string | undefined {
  const isLauncher = (options as SpawnSyncOptions | undefined)?.env?.QWEN_CODE_LAUNCHER_PID === `${process.pid}`;
  return isLauncher && Array.isArray(words) && words[0] === '--expose-gc' ? (words[1] as string) : undefined;
}

/** Call in the launcher. `run` starts qwen as the launcher would, with further variables, and waits for its end. */
function supervise(folder: string, run: (variables: NodeJS.ProcessEnv) => Result): Result {
  while (!needsFreshProcess(process.cwd(), process.env)) {
    rmSync(updateRequest(folder), { force: true });
    const result = run({ QWEN_CODE_NO_RELAUNCH: 'true', [ALONE]: '1' });
    const { status } = result;
    if (status === UPDATE_AND_RESTART || (status === 0 && existsSync(updateRequest(folder))))
      return run({ [REPEAT_EXIT]: `${status}` });
    if (status !== RESTART) return { ...result, status: status ?? 1, signal: null };
  }
  return run({});
}

/** Wraps `spawnSync`, with which the launcher starts the supervisor. */
export function skipSupervisor(original: typeof spawnSync, folder: string): typeof spawnSync {
  const apply = (spawn: typeof spawnSync, self: unknown, args: unknown[]): unknown => {
    const script = launchedScript(args);
    if (!script || !planFor(folder, script)) return Reflect.apply(spawn, self, args);
    const [command, words, options] = args as [string, string[], SpawnSyncOptions];
    return supervise(folder, (variables) =>
      spawn(command, words, { ...options, env: { ...options.env, ...variables } }),
    );
  };
  return new Proxy(original, { apply });
}

/** Call as any process of qwen's loads. It gives the one without a supervisor a way to ask for an update. */
export function meetSupervisor(folder: string): void {
  const { [ALONE]: isAlone, [REPEAT_EXIT]: code } = process.env;
  delete process.env[ALONE];
  if (isAlone) {
    process.send = (message: { type?: string }) => {
      if (message.type === UPDATE_ON_EXIT) writeFileSync(updateRequest(folder), '');
      return true;
    };
  } else if (code && process.send) {
    if (code === '0') process.send({ type: UPDATE_ON_EXIT });
    process.exit(Number(code));
  }
}
