// A file on disk as a snapshot sees it.
import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { hasCode } from '../../base/failure.ts';
import type { FileVersion } from '../../wire/review.ts';
import { LIMITS } from './limits.ts';

export const LINK_MODE = '120000';
const LOOKS_AT_ONCE = 2000;

/** Undefined where nothing is, or nothing can be seen. */
export function lookAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (!hasCode(error, 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG')) throw error;
    return undefined;
  }
}

/** Looks at many paths below `folder`, and lets the process do its other work in between. */
export async function lookAtEach(
  folder: string,
  paths: Iterable<string>,
  see: (path: string, stats: Stats | undefined) => void,
): Promise<void> {
  let count = 0;
  for (const path of paths) {
    see(path, lookAt(`${folder}/${path}`));
    if (++count % LOOKS_AT_ONCE === 0) await nextTick();
  }
}

export const isStorable = (stats: Stats | undefined): stats is Stats =>
  Boolean(stats?.isFile() || stats?.isSymbolicLink());

export const modeOf = (stats: Stats) => (stats.isSymbolicLink() ? LINK_MODE : stats.mode.toString(8));
export const permissionsOf = (mode: string) => parseInt(mode, 8) & 0o7777;

/** git keeps no more of a file's permissions than whether its owner may run it. */
export const gitModeOf = (mode: string) =>
  mode === LINK_MODE ? mode : permissionsOf(mode) & 0o100 ? '100755' : '100644';

export const isSameVersion = (a: FileVersion | null, b: FileVersion | null) => a?.id === b?.id && a?.mode === b?.mode;

export type Found = { version: FileVersion; bytes: Buffer } | null | 'large' | 'unreadable';

/** What is at `path` now. A link's content is its target's name, as in git, and a folder counts as nothing. */
export function readVersion(path: string): Found {
  const stats = lookAt(path);
  if (!stats || stats.isDirectory()) return null;
  if (!isStorable(stats)) return 'unreadable';
  if (stats.size > LIMITS.fileBytes) return 'large';
  try {
    const bytes = stats.isSymbolicLink() ? readlinkSync(path, 'buffer') : readFileSync(path);
    const id = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
    return { version: { id, mode: modeOf(stats) }, bytes };
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM')) throw error;
    return 'unreadable';
  }
}
