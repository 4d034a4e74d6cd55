import { lock } from 'proper-lockfile';

/** Runs `work` while no other process does for this path. A dead holder's lock lapses after 5 s. */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const release = await lock(path, {
    realpath: false,
    stale: 5000,
    retries: { retries: 600, factor: 1, minTimeout: 100 },
    onCompromised: () => {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
