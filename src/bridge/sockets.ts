import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** A socket's path is capped near 100 bytes, and the rest of ours takes 30. */
const MAX_PARENT_BYTES = 60;

/** A new private folder whose name nobody can know, and so claim, beforehand. */
export function makeSocketDir(): string {
  const usable = isAbsolute(tmpdir()) && Buffer.byteLength(tmpdir()) <= MAX_PARENT_BYTES;
  return mkdtempSync(join(usable ? tmpdir() : '/tmp', 'omni-qwen-'));
}

export const tmuxSocketIn = (socketDir: string) => join(socketDir, 'tmux');
export const controlSocketIn = (socketDir: string) => join(socketDir, 'control');
