// A session's model runs commands as the user, and must not answer its own questions with them.
import { readFileSync } from 'node:fs';
import { stateRoot } from '../base/environment.ts';
import { Failure } from '../base/failure.ts';
import { destinationOf, isWithin } from '../base/paths.ts';
import { MODEL_OF } from '../qwen/inside/contract.ts';
import { processCaller } from './caller.ts';

const TOLD_WITHIN_SECONDS = 3;

/** The marks on this process's ancestors, for a command that has cleared its environment. Only Linux shows them. */
function* inheritedMarks(): Generator<string> {
  try {
    for (let pid = process.ppid; pid > 1;) {
      yield* variablesOf(pid).flatMap((pair) =>
        pair.startsWith(`${MODEL_OF}=`) ? pair.slice(MODEL_OF.length + 1) : [],
      );
      pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
    }
  } catch {
    // There is no /proc, or that ancestor has ended.
  }
}

function variablesOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
  } catch {
    // It is another user's, as sudo is.
    return [];
  }
}

/** Rejects if a session's model started this process, and tells that session. `name` is the command that is wanted. */
export async function refuseModel(name: string): Promise<void> {
  const { env } = process;
  // A command with a state folder of its own, as in a test, cannot reach the user's sessions.
  const isOfOurSession = (dir?: string) => dir && isWithin(destinationOf(dir), destinationOf(stateRoot(env)));
  const dir = [env[MODEL_OF], ...inheritedMarks()].find(isOfOurSession);
  if (!dir) return;
  const [{ Bridge }, { callDaemon }] = await Promise.all([
    import('../bridge/bridge.ts'),
    import('../lifecycle/steer/daemon-call.ts'),
  ]);
  const caller = processCaller({ timeout: TOLD_WITHIN_SECONDS });
  await callDaemon(new Bridge(dir), { type: 'refused', name }, caller).catch(() => {});
  throw new Failure(
    'not_allowed',
    `A command that a session's model started may not run \`omni-qwen ${name}\`.`,
    'Ask the user to do it.',
  );
}
