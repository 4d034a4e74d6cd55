// All of a session's work: how its folder differs from the way that the session found it. It runs within `store.use`.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Git } from '../git.ts';
import {
  compareSnapshots,
  compareTrees,
  withStoredContent,
  type Difference,
  type PathChange,
} from '../snapshots/compare.ts';
import { gitModeOf, isStorable, lookAt } from '../snapshots/disk.ts';
import { folderOf, takeSnapshot, type Snapshot } from '../snapshots/take.ts';
import { worktreeAt } from '../worktrees/describe.ts';
import type { Base, Records } from './records.ts';

const packOf = (folder: string) => `base${createHash('sha1').update(folder).digest('hex').slice(0, 12)}`;

export function baseOf({ bases }: Records, folder: string): Base | undefined {
  return bases.read()?.bases.find((base) => folderOf(base.snapshot) === folder);
}

/** Takes a snapshot, which makes the next one quick, and keeps it if it is the session's first of this folder. */
export async function ensureBase(records: Records, folder: string, hasWorkedThere: boolean): Promise<void> {
  const { store, bases } = records;
  const now = await takeSnapshot(store, folder);
  if (baseOf(records, folder)) return;
  const commit = await Git.inert(folder, store.env).commitOf('HEAD');
  const snapshot = (hasWorkedThere && asCommitted(now, commit)) || now;
  await store.keepTree(packOf(folder), now.tree);
  bases.write({ version: 1, bases: [...(bases.read()?.bases ?? []), { snapshot, commit }] });
}

/** For work that began with no snapshot, the last commit is the nearest thing. */
const asCommitted = (now: Snapshot, commit: string | undefined) =>
  commit && now.repository?.isSha1 ? { ...now, tree: commit } : undefined;

/** The latest commit of other people's that the folder's branch has taken in, by a merge, a rebase or a pull. */
async function takenIn(git: Git, since: string, source: string): Promise<string | undefined> {
  const [head, merging] = await Promise.all([git.commitOf('HEAD'), git.commitOf('MERGE_HEAD')]);
  const common = await git.find(['merge-base', '--end-of-options', source, 'HEAD', ...(merging ? [merging] : [])]);
  if (common !== head) return common;
  // The source has all of the branch, so it no longer tells whose commits are whose.
  const merge = await git.find(['rev-list', '--first-parent', '--merges', '-1', `${since}..HEAD`]);
  return merge ? git.commitOf(`${merge}^2`) : undefined;
}

/** Takes out what came with other people's commits. */
async function withoutTakenIn({ store }: Records, base: Base, work: Difference): Promise<Difference> {
  const { commit, snapshot } = base;
  if (!commit || !snapshot.repository?.isSha1) return work;
  const git = Git.inert(snapshot.top, store.env);
  const source = (await worktreeAt(snapshot.top, store.env))?.base;
  const taken = await takenIn(git, commit, source ? `refs/heads/${source}` : '@{upstream}');
  if (!taken || (await git.find(['merge-base', '--is-ancestor', taken, commit])) !== undefined) return work;
  const brought = await compareTrees(store, commit, taken, snapshot.prefix);
  const theirs = new Map(brought.map(({ path, after }) => [join(snapshot.top, path), after]));
  // What is still as the session found it, though they have changed it, is the session's doing too.
  const known = new Set([...work.changes, ...work.omissions].map(({ path }) => path));
  const unmoved = brought
    .map(({ path, before }) => ({ path: join(snapshot.top, path), before, after: before }))
    .filter(({ path, after }) => !known.has(path) && Boolean(after) === isStorable(lookAt(path)));
  const changes = [...work.changes, ...unmoved].flatMap((change) => {
    const { path, after } = change;
    const before = theirs.get(path);
    if (before === undefined) return change;
    const isSameMode = before?.mode === (after ? gitModeOf(after.mode) : undefined);
    return isSameMode && before?.id === after?.id
      ? []
      : { path, after, before: before && isSameMode ? { ...before, mode: after!.mode } : before };
  });
  return { ...work, changes };
}

/** Undefined if there is nothing to compare with. */
export async function workSinceBase(records: Records, folder: string): Promise<Difference | undefined> {
  const { store } = records;
  const now = await takeSnapshot(store, folder);
  const base = baseOf(records, folder);
  if (base && !store.has(packOf(folder))) return undefined;
  const from = base?.snapshot ?? asCommitted(now, await Git.inert(folder, store.env).commitOf('HEAD'));
  if (from?.top !== now.top) return undefined;
  const work = await compareSnapshots(store, from, now);
  return withStoredContent(store, base ? await withoutTakenIn(records, base, work) : work);
}

/** What was uncommitted when the session found the folder, and still differs from that commit. */
export async function workBeforeBase(records: Records, folder: string): Promise<PathChange[]> {
  const { store } = records;
  const { commit, snapshot } = baseOf(records, folder) ?? {};
  if (!snapshot?.repository?.isSha1 || !store.has(packOf(folder)) || !lookAt(folder)) return [];
  const { top, prefix, tree, repository, unseen } = snapshot;
  const from = commit ?? (await store.writer().text(['hash-object', '-w', '-t', 'tree', '--stdin']));
  // A file that git converts differs from its commit in every snapshot. Only the user's index knows that it is clean.
  const theirs = store.reader.with({ variables: { GIT_WORK_TREE: top, GIT_INDEX_FILE: repository.index } });
  const touched = new Set((await theirs.find(['-C', top, 'diff-index', '-z', '--name-only', from]))?.split('\0'));
  const leftOut = new Map(unseen);
  return (await compareTrees(store, from, tree, prefix))
    .filter(({ path, before, after }) => (!before || touched.has(path)) && (after ?? !leftOut.has(path)))
    .map((change) => ({ ...change, path: join(top, change.path) }));
}
