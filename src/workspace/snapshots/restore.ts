// Takes files from one version to another. A file that is at its goal is left alone, so a run that was killed can be repeated.
import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure, hasCode } from '../../base/failure.ts';
import type { FileVersion } from '../../wire/review.ts';
import type { PathChange } from './compare.ts';
import { isSameVersion, LINK_MODE, lookAt, permissionsOf, readVersion } from './disk.ts';
import type { Store } from './store.ts';

const DRAFT = '.omni-qwen-restoring.tmp';

const CONFLICT_WORDS = {
  changed: 'It has changed since.',
  shared: 'Somebody else may have changed it too while the turn ran.',
  unkept: 'It has changed since, and no copy of it can be kept. Move it away first.',
  blocked: 'A folder, a file or a link is in its way. Move that away first.',
};

export interface Conflict {
  path: string;
  words: string;
  /** Whether what is there can be kept, and so be brought back. */
  mayBeForced: boolean;
}

export interface Plan {
  /** From what is on disk now. */
  steps: PathChange[];
  conflicts: Conflict[];
}

function* foldersAbove(path: string): Generator<string> {
  for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) yield folder;
}

function holdsOnly(folder: string, leaving: Set<string>): boolean {
  return readdirSync(folder, { withFileTypes: true }).every((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? holdsOnly(path, leaving) : leaving.has(path);
  });
}

/** What it takes to bring each path from its `before` to its `after`. It changes nothing. */
export function planRestoring(changes: PathChange[]): Plan {
  const leaving = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const plan: Plan = { steps: [], conflicts: [] };
  for (const { path, before, after, is_shared } of changes) {
    const refuse = (cause: keyof typeof CONFLICT_WORDS) =>
      plan.conflicts.push({
        path,
        words: CONFLICT_WORDS[cause],
        mayBeForced: cause === 'changed' || cause === 'shared',
      });
    // Behind a link is another folder's file, which is never touched.
    const obstacle = [...foldersAbove(path)].findLast((folder) => lookAt(folder)?.isDirectory() === false);
    const found = obstacle ? null : readVersion(path);
    const isBlocked = obstacle ? !leaving.has(obstacle) : lookAt(path)?.isDirectory() && !holdsOnly(path, leaving);
    if (typeof found === 'string') refuse('unkept');
    else if (after && isBlocked) refuse('blocked');
    else if (!isSameVersion(found?.version ?? null, after)) {
      plan.steps.push({ path, before: found?.version ?? null, after });
      if (!isSameVersion(found?.version ?? null, before)) refuse('changed');
      else if (is_shared) refuse('shared');
    }
  }
  return plan;
}

/** The folders that come and go with the files. */
export interface Folders {
  /** Removed once they are empty. */
  removed: string[];
  /** The modes of those that are made, where they are unusual. */
  modes: Map<string, string>;
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR')) throw error;
  }
}

function write(path: string, { mode }: FileVersion, bytes: Buffer, { modes }: Folders): void {
  for (const folder of [...foldersAbove(path)].reverse().filter((one) => !lookAt(one))) {
    const exact = modes.get(folder);
    mkdirSync(folder);
    if (exact) chmodSync(folder, permissionsOf(exact) | 0o700);
  }
  const [draft, old] = [join(dirname(path), DRAFT), lookAt(path)];
  rmSync(draft, { force: true });
  if (mode === LINK_MODE) symlinkSync(bytes, draft);
  else {
    writeFileSync(draft, bytes, { mode: 0o600, flag: 'wx' });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    chmodSync(draft, permissionsOf(mode));
  }
  if (old?.isDirectory()) rmSync(path, { recursive: true });
  renameSync(draft, path);
}

/** Rejects unless the store has all that the steps would write. */
export async function requireContents(store: Store, steps: PathChange[]): Promise<Map<string, number>> {
  const ids = steps.flatMap(({ after }) => after?.id ?? []);
  const sizes = await store.sizesOf(ids);
  if (ids.every((id) => sizes.has(id))) return sizes;
  throw new Failure('no_snapshot', "That turn's snapshots are no longer stored.", 'Nothing was changed.');
}

/** Each file is replaced in one step, so none is ever seen in part. */
export async function restore(
  store: Store,
  steps: PathChange[],
  sizes: Map<string, number>,
  folders: Folders,
): Promise<void> {
  const byId = new Map<string, PathChange[]>();
  for (const step of steps)
    if (step.after) byId.set(step.after.id, [...(byId.get(step.after.id) ?? []), step]);
    else rmSync(step.path, { force: true });
  for (const folder of folders.removed.toSorted().reverse()) removeIfEmpty(folder);
  for await (const [id, bytes] of store.contentsOf(sizes))
    for (const { path, after } of byId.get(id) ?? []) write(path, after!, bytes, folders);
}
