import { Failure } from '../../base/failure.ts';
import type { Restoring } from '../../wire/review.ts';
import type { PathChange } from '../snapshots/compare.ts';
import { Diff, leftOutOf, shownPath } from '../snapshots/diff.ts';
import { isSameVersion, lookAt, readVersion } from '../snapshots/disk.ts';
import { planRestoring, requireContents, restore, type Conflict } from '../snapshots/restore.ts';
import { packOf, wereRemoved, type Records, type TurnRecord } from './records.ts';

const CONFLICTS_NAMED = 10;

export type Direction = 'undo' | 'redo';

export interface UndoOptions {
  force?: boolean;
  dry_run?: boolean;
  /** Is told what will be done, before it is. */
  onPlan?: (plan: Restoring) => void;
  /** Is called once nothing stands in the way, and before the first file changes. */
  onStart?: (plan: Restoring) => void;
}

const STATES = { undo: ['undoing', 'undone'], redo: ['redoing', 'applied'] } as const;

const reversed = (change: PathChange) => ({ ...change, before: change.after, after: change.before });

/** The turn that a bare `undo` or `redo` means: one that was left halfway, or else the latest that it applies to. */
export function turnToRestore(turns: TurnRecord[], direction: Direction): TurnRecord | undefined {
  const halfway = turns.find(({ state }) => state === 'undoing' || state === 'redoing');
  if (halfway) return halfway;
  if (direction === 'redo')
    return turns.filter(({ state }) => state === 'undone').sort((a, b) => b.restoredAt! - a.restoredAt!)[0];
  // A turn whose changes are not known is not passed over, since the one before it is not what the user means.
  const hasChanged = ({ changes, omissions, failure }: TurnRecord) =>
    failure ?? (changes.length > 0 || omissions.some(({ reason }) => ['large', 'lost', 'other'].includes(reason)));
  return turns.findLast((turn) => turn.state === 'applied' && hasChanged(turn));
}

function requirePossible({ store }: Records, record: TurnRecord, direction: Direction): void {
  const { number, failure, state, folder, changes } = record;
  if (failure) throw new Failure('no_snapshot', `Turn ${number} has no snapshot. ${failure}`, 'Nothing was changed.');
  if (changes.length === 0)
    throw new Failure(
      'no_changes',
      `Turn ${number} changed no file that has a snapshot.`,
      `\`omni-qwen diff --turn ${number}\` names what was left out, and --turn can name an earlier one.`,
    );
  if (state === STATES[direction][1])
    throw new Failure(
      'no_changes',
      `Turn ${number} is ${direction === 'undo' ? 'undone already' : 'not undone'}.`,
      'Nothing was changed.',
    );
  if (!store.has(packOf(record))) throw wereRemoved(number);
  if (!lookAt(folder)) throw new Failure('bad_file', `The turn's folder, ${folder}, is gone.`, 'Nothing was changed.');
}

function refusalOf(conflicts: Conflict[], folder: string): Failure {
  const named = conflicts.slice(0, CONFLICTS_NAMED).map(({ path, words }) => `${shownPath(path, folder)}: ${words}`);
  if (conflicts.length > named.length) named.push(`There are ${conflicts.length - named.length} more.`);
  const hint = conflicts.every(({ mayBeForced }) => mayBeForced)
    ? 'With --force they are replaced, and a copy is kept.'
    : '';
  return new Failure('changed_since', `Nothing was changed. ${named.join(' ')}`, hint);
}

/** Puts the files of a turn back, or forward again. What a forced run replaces, the opposite run brings back. Call within `store.use`. */
export async function restoreTurn(
  records: Records,
  record: TurnRecord,
  direction: Direction,
  options: UndoOptions,
): Promise<Restoring> {
  const { store } = records;
  const { folder, number } = record;
  requirePossible(records, record, direction);
  const turned = (changes: PathChange[]) => (direction === 'undo' ? changes.map(reversed) : changes);
  const wanted = turned(record.restored ?? record.changes);
  const { steps, conflicts } = planRestoring(wanted);
  const sizes = await requireContents(store, steps);

  const expected = new Map(wanted.map(({ path, before }) => [path, before]));
  const replaced = steps.filter(({ path, before }) => !isSameVersion(before, expected.get(path) ?? null));
  for (const { path } of replaced) {
    const found = readVersion(path);
    if (found && typeof found !== 'string') await store.add(found.bytes);
  }
  const plan = {
    turn: number,
    files: await new Diff(store, steps, folder).files(),
    left_out: leftOutOf(record.omissions, folder),
    conflicts: conflicts.map(({ path, words }) => ({ path: shownPath(path, folder), words })),
  };
  options.onPlan?.(plan);
  if (options.dry_run) return plan;
  const standing = conflicts.filter(({ mayBeForced }) => !(options.force && mayBeForced));
  if (standing.length > 0) throw refusalOf(standing, folder);

  const ids = replaced.flatMap(({ before }) => before?.id ?? []);
  if (ids.length > 0) await store.keep(packOf(record), ids);
  const now = new Map(planRestoring(wanted).steps.map((step) => [step.path, step]));
  if (
    steps.length !== now.size ||
    steps.some(({ path, before }) => !now.has(path) || !isSameVersion(before, now.get(path)!.before))
  )
    throw new Failure('changed_since', 'Nothing was changed, because a file is being written right now.', 'Try again.');
  const restored = turned(wanted.map(({ path, before, after }) => now.get(path) ?? { path, before, after }));
  const save = (state: TurnRecord['state']) =>
    records.turn(number).write({ ...record, restored, state, restoredAt: Date.now() });
  save(STATES[direction][0]);
  options.onStart?.(plan);
  const removed = direction === 'undo' ? record.madeFolders : record.goneFolders.map(([path]) => path);
  await restore(store, steps, sizes, { removed, modes: new Map(record.goneFolders) });
  save(STATES[direction][1]);
  return plan;
}
