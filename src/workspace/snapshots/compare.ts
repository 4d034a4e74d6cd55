import { join } from 'node:path';
import * as z from 'zod';
import { FileVersion } from '../../wire/review.ts';
import { gitModeOf, isSameVersion, lookAt } from './disk.ts';
import { foldersOf, LIMITS, Reason } from './limits.ts';
import type { Store } from './store.ts';
import type { Snapshot, Unseen } from './take.ts';

/** How one absolute path changed. Null says that nothing was there. */
export const PathChange = z.object({
  path: z.string(),
  before: z.nullable(FileVersion),
  after: z.nullable(FileVersion),
  /** Somebody else may have made a part of the change. */
  is_shared: z.literal(true).optional(),
});
export type PathChange = z.infer<typeof PathChange>;

/** An absolute path that changed, or may have, and of which there is no copy. */
export const Omission = z.object({ path: z.string(), reason: Reason });
export type Omission = z.infer<typeof Omission>;

export interface Difference {
  changes: PathChange[];
  omissions: Omission[];
}

/** An entry of `git diff-tree --raw`. */
export function sidesOf(entry: string): [FileVersion | null, FileVersion | null] {
  const [oldMode = '', newMode = '', oldId = '', newId = ''] = entry.slice(1).split(' ');
  const versionOf = (mode: string, id: string) => (/^1[02]/.test(mode) ? { id, mode } : null);
  return [versionOf(oldMode, oldId), versionOf(newMode, newId)];
}

/** The paths below `prefix` that differ between two trees or commits, with the modes that git stores. */
export async function compareTrees(store: Store, from: string, to: string, prefix: string): Promise<PathChange[]> {
  if (from === to) return [];
  const records = await store.reader.records(['diff-tree', '-r', '-z', '--no-renames', from, to, '--', prefix || '.']);
  const changes = [];
  for (let at = 0; at < records.length; at += 2) {
    const [before, after] = sidesOf(records[at]!);
    if (before ?? after) changes.push({ path: records[at + 1]!, before, after });
  }
  return changes;
}

async function sameInBoth(store: Store, tree: string, paths: string[]): Promise<PathChange[]> {
  if (paths.length === 0) return [];
  const wanted = new Set(paths);
  return (await store.reader.records(['ls-tree', '-r', '-z', tree])).flatMap((entry) => {
    const [, mode = '', id = '', path = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return wanted.has(path) ? { path, before: { id, mode }, after: { id, mode } } : [];
  });
}

function withMode(version: FileVersion | null, exact: string | undefined): FileVersion | null {
  return version && exact && gitModeOf(exact) === version.mode ? { ...version, mode: exact } : version;
}

export const unseenAt = (unseen: Map<string, Unseen>, path: string) =>
  [path, ...foldersOf(path), ''].map((one) => unseen.get(one)).find(Boolean);

/** All that differs between two snapshots of one folder. A file that one of them did not see is never taken for new or gone. */
export async function compareSnapshots(store: Store, from: Snapshot, to: Snapshot): Promise<Difference> {
  const absolute = (path: string) => join(to.top, path || to.prefix || '/');
  const [oldModes, newModes, oldUnseen, newUnseen] = [
    new Map(from.modes),
    new Map(to.modes),
    new Map(from.unseen),
    new Map(to.unseen),
  ];
  const inTrees = await compareTrees(store, from.tree, to.tree, to.prefix);
  const differing = new Set(inTrees.map(({ path }) => path));
  const chmodded = [...oldModes.keys(), ...newModes.keys()].filter(
    (path) => !path.endsWith('/') && !differing.has(path) && oldModes.get(path) !== newModes.get(path),
  );

  const omitted = new Map<string, Reason>();
  const vanished = [...oldUnseen.keys()].filter((path) => !newUnseen.has(path) && !lookAt(absolute(path)));
  for (const [path, { reason, stamp }] of [...oldUnseen, ...newUnseen]) {
    const isQuiet = reason === 'ignored' && !(oldUnseen.get(path)?.stamp && newUnseen.get(path)?.stamp);
    const hasChanged = stamp !== undefined && oldUnseen.get(path)?.stamp !== newUnseen.get(path)?.stamp;
    if (reason === 'crowded' || (hasChanged && !isQuiet)) omitted.set(path, reason);
  }
  for (const path of vanished) omitted.set(path, oldUnseen.get(path)!.reason);

  const changes: PathChange[] = [];
  for (const { path, ...sides } of [...inTrees, ...(await sameInBoth(store, to.tree, chmodded))]) {
    const [before, after] = [withMode(sides.before, oldModes.get(path)), withMode(sides.after, newModes.get(path))];
    const stats = before && after ? undefined : lookAt(absolute(path));
    // It may be the only copy of an ignored file that was moved here.
    const wasMoved =
      vanished.length > 0 && !before && stats && stats.birthtimeMs < from.at && !isRename(after, inTrees);
    const unseen = before ? stats && !stats.isDirectory() && unseenAt(newUnseen, path) : unseenAt(oldUnseen, path);
    if (unseen || wasMoved) omitted.set(path, unseen ? unseen.reason : 'ignored');
    else if (!isSameVersion(before, after)) changes.push({ path: absolute(path), before, after });
  }
  return { changes, omissions: [...omitted].map(([path, reason]) => ({ path: absolute(path), reason })) };
}

const isRename = (version: FileVersion | null, changes: PathChange[]) =>
  changes.some(({ before }) => before?.id === version?.id);

/** What `later` makes of `earlier`. A path that was changed in between is shared. */
export function followedBy(earlier: PathChange[], later: PathChange[]): PathChange[] {
  const all = new Map(earlier.map((change) => [change.path, change]));
  for (const change of later) {
    const first = all.get(change.path);
    const isShared = first && (first.is_shared ?? !isSameVersion(first.after, change.before));
    all.set(change.path, { ...change, ...(first && { before: first.before }), ...(isShared && { is_shared: true }) });
  }
  return [...all.values()].filter(({ before, after }) => !isSameVersion(before, after));
}

export const idsIn = (changes: PathChange[]) =>
  changes.flatMap(({ before, after }) => [before, after].flatMap((version) => version?.id ?? []));

/** Sets aside the changes of which a version is gone, or was borrowed and is too large to copy. */
export async function withStoredContent(store: Store, { changes, omissions }: Difference): Promise<Difference> {
  if (changes.length === 0) return { changes, omissions };
  const sizes = await store.sizesOf(idsIn(changes));
  const sorted: Difference = { changes: [], omissions: [...omissions] };
  for (const change of changes) {
    const largest = Math.max(...idsIn([change]).map((id) => sizes.get(id) ?? Infinity));
    if (largest <= LIMITS.fileBytes) sorted.changes.push(change);
    else sorted.omissions.push({ path: change.path, reason: largest === Infinity ? 'lost' : 'large' });
  }
  return sorted;
}
