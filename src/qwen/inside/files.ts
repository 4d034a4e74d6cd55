import { readFileSync, renameSync, watch, watchFile, writeFileSync } from 'node:fs';

const POLL_MS = 500;

/** Runs `work` and ignores its errors, so that a fault of ours cannot crash qwen. */
export function quietly(work: () => void): void {
  try {
    work();
  } catch {
    // qwen goes on as it was.
  }
}

/** A reader sees the old content or the new, never a part. */
export function publish(path: string, text: string): void {
  writeFileSync(`${path}.tmp`, text, { mode: 0o600 });
  renameSync(`${path}.tmp`, path);
}

/** Gives `take` all whole lines of a file of JSON lines, now and after each change. A poll backs the watcher up. */
export function followLines<Line>(path: string, take: (lines: Line[]) => void): void {
  const lines = () => readFileSync(path, 'utf8').split('\n').slice(0, -1);
  const read = () => quietly(() => take(lines().map((line) => JSON.parse(line) as Line)));
  quietly(() => watch(path, { persistent: false }, read).on('error', read));
  watchFile(path, { interval: POLL_MS, persistent: false }, read);
  read();
}
