import { lock } from 'proper-lockfile';
import { hasCode } from './failure.ts';
import { pollFor } from './timing.ts';

/** Repeats `attempt` until that gives a value, or gives up. */
type Wait = <T>(attempt: () => Promise<T | undefined>) => Promise<T | undefined>;

const forAMinute: Wait = (attempt) => pollFor(attempt, { timeoutMs: 60_000, everyMs: 100 });

/** Runs `work` while no other process does for this path. A dead holder's lock lapses after 5 s. */
export async function withLock<T>(path: string, work: () => T | Promise<T>, wait = forAMinute): Promise<T> {
  const take = () => lock(path, { realpath: false, stale: 5000, onCompromised: () => {} });
  const unlessHeld = (error: unknown) => {
    if (!hasCode(error, 'ELOCKED')) throw error;
    return undefined;
  };
  const release = (await wait(() => take().catch(unlessHeld))) ?? (await take());
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
