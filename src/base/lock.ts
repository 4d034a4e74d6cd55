import { lock } from 'proper-lockfile';
import { hasCode } from './failure.ts';
import { pollFor } from './timing.ts';

/** Runs `work` while no other process does for this path. A dead holder's lock lapses after 5 s. */
export async function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  { timeoutMs = 60_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<T> {
  const take = () => lock(path, { realpath: false, stale: 5000, onCompromised: () => {} });
  const unlessHeld = (error: unknown) => {
    if (!hasCode(error, 'ELOCKED')) throw error;
  };
  const release =
    (await pollFor(() => take().catch(unlessHeld), { timeoutMs, everyMs: 100, signal })) ?? (await take());
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
