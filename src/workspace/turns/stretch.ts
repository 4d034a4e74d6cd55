// Opens a stretch before a turn's first writing call, and makes the turn's record of it. All of it runs within `store.use`.
import { rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { messageOf } from '../../base/failure.ts';
import { isWithin } from '../../base/paths.ts';
import {
  compareSnapshots,
  followedBy,
  idsIn,
  withStoredContent,
  type Difference,
  type PathChange,
} from '../snapshots/compare.ts';
import { Diff } from '../snapshots/diff.ts';
import { isSameVersion, lookAt, readVersion } from '../snapshots/disk.ts';
import type { Store } from '../snapshots/store.ts';
import { folderOf, requireSnapshotsOf, takeSnapshot } from '../snapshots/take.ts';
import { authorOf, couldHaveChanged, SLACK_MS, type Company } from './authors.ts';
import { packOf, type Original, type Records, type Stretch, type TurnRecord } from './records.ts';

async function copyOf(store: Store, path: string): Promise<Original['found']> {
  const found = readVersion(path);
  if (!found || typeof found === 'string') return found;
  await store.add(found.bytes);
  return found.version;
}

const holds = (folder: string, file: string) =>
  isWithin(file, folder) && !/(^|\/)\.git(\/|$)/i.test(relative(folder, file));

/** Copies what a call can change: its one file, or else the folder. It notes a failure, and never rejects. */
export async function prepareFor(store: Store, stretch: Stretch, file: string | undefined): Promise<void> {
  const { folders, originals, snapshots } = stretch;
  if (file ? originals.some(({ path }) => path === file) : (snapshots[0] ?? stretch.failure)) return;
  const original: Original = {
    path: file ?? '',
    found: !file || folders.some((folder) => holds(folder, file)) ? 'unrecorded' : 'outside',
    at: Date.now(),
    changedAt: file ? lookAt(file)?.ctimeMs : undefined,
  };
  if (file) originals.push(original);
  try {
    for (const folder of file ? folders.filter((one) => holds(one, file)).slice(0, 1) : folders) {
      requireSnapshotsOf(folder, store.env);
      if (file) original.found = await copyOf(store, file);
      else snapshots.push(await takeSnapshot(store, folder));
    }
  } catch (error) {
    stretch.failure ??= messageOf(error);
  }
}

/** An edit's own copy is exact, and also there for an ignored file. The snapshot counts if a command came first. */
async function withEdits(
  store: Store,
  { originals, snapshots: [before] }: Stretch,
  seen: Difference,
  { own }: Company,
): Promise<Difference> {
  const changes = new Map(seen.changes.map((change) => [change.path, change]));
  const omissions = new Map(seen.omissions.map((omission) => [omission.path, omission]));
  const commands = own.filter(({ file }) => !file);
  for (const { path, found, at, changedAt } of originals) {
    if (!own.some(({ file }) => file === path)) continue;
    const time = { from: changedAt ?? 0, to: changedAt ?? at };
    const followsCommand = before && before.at < at && commands.some((call) => couldHaveChanged(call, path, time));
    if (followsCommand && changes.has(path)) continue;
    changes.delete(path);
    omissions.delete(path);
    const now = typeof found === 'string' ? found : await copyOf(store, path);
    if (typeof now === 'string') {
      if (lookAt(path)?.ctimeMs !== changedAt) omissions.set(path, { path, reason: now });
    } else if (typeof found !== 'string' && !isSameVersion(found, now))
      changes.set(path, { path, before: found, after: now });
  }
  return { changes: [...changes.values()], omissions: [...omissions.values()] };
}

function ownPartOf({ changes, omissions }: Difference, company: Company): Difference {
  const isOwn = ({ path }: { path: string }) => path.endsWith('/') || authorOf(path, company) !== 'other';
  const own: Difference = { changes: [], omissions: omissions.filter(isOwn) };
  for (const change of changes) {
    const author = authorOf(change.path, company);
    if (author === 'other') own.omissions.push({ path: change.path, reason: 'other' });
    else own.changes.push(author === 'shared' ? { ...change, is_shared: true } : change);
  }
  return own;
}

/** The folders that were made for these files. */
function foldersMadeFor(changes: PathChange[], { from }: Stretch): string[] {
  const made = new Set<string>();
  const isNew = (path: string) =>
    path !== '/' && !made.has(path) && (lookAt(path)?.birthtimeMs ?? 0) >= from - SLACK_MS;
  for (const { path } of changes.filter(({ before }) => !before))
    for (let above = dirname(path); isNew(above); above = dirname(above)) made.add(above);
  return [...made];
}

function foldersGoneWith(changes: PathChange[], { snapshots }: Stretch): [string, string][] {
  const modes = new Map(
    snapshots.flatMap(({ top, modes }) => modes.map(([path, mode]) => [join(top, path, '.'), mode])),
  );
  const gone = new Map<string, string>();
  for (const { path } of changes.filter(({ after }) => !after))
    for (let above = dirname(path); !gone.has(above) && !lookAt(above)?.isDirectory(); above = dirname(above))
      gone.set(above, modes.get(above) ?? '40755');
  return [...gone];
}

async function differenceIn(store: Store, stretch: Stretch, companyNow: () => Company): Promise<Difference> {
  const seen: Difference[] = [];
  for (const before of stretch.snapshots)
    seen.push(await compareSnapshots(store, before, await takeSnapshot(store, folderOf(before))));
  const both = {
    changes: seen.flatMap(({ changes }) => changes),
    omissions: seen.flatMap(({ omissions }) => omissions),
  };
  const company = companyNow();
  const all = await withEdits(store, stretch, both, company);
  return withStoredContent(store, ownPartOf(all, company));
}

async function addTo(record: TurnRecord, store: Store, stretch: Stretch, company: () => Company): Promise<TurnRecord> {
  const { changes: added, omissions } = await differenceIn(store, stretch, company);
  if (added.length > 0) await store.keep(packOf(record), idsIn(added));
  const changes = followedBy(record.changes, added);
  return {
    ...record,
    changes,
    files: await new Diff(store, changes, record.folder).files(),
    omissions: [...new Map([...record.omissions, ...omissions].map((one) => [one.path, one])).values()],
    madeFolders: [...record.madeFolders, ...foldersMadeFor(added, stretch)],
    goneFolders: [...foldersGoneWith(added, stretch), ...record.goneFolders],
  };
}

/** Adds the stretch to its turn's record. One whose snapshot failed says so, and is never compared with an older one. */
export async function closeStretch(records: Records, stretch: Stretch, company: () => Company): Promise<void> {
  const file = records.turn(stretch.turn.number);
  const empty = { changes: [], files: [], omissions: [], madeFolders: [], goneFolders: [] };
  const earlier = file.read() ?? {
    version: 1,
    ...stretch.turn,
    ...empty,
    from: stretch.from,
    state: 'applied',
    failure: undefined,
  };
  const begun: TurnRecord = {
    ...earlier,
    folder: stretch.folders[0],
    at: Date.now(),
    failure: earlier.failure ?? stretch.failure,
  };
  const record = await addTo(begun, records.store, stretch, company).catch((error: unknown) => ({
    ...begun,
    omissions: stretch.originals.map(({ path }) => ({ path, reason: 'unrecorded' as const })),
    failure: messageOf(error),
  }));
  if (record.changes.length + record.omissions.length > 0 || record.failure) file.write(record);
  else rmSync(file.path, { force: true });
  rmSync(records.stretch.path, { force: true });
}
