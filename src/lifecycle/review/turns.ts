// What a session's turns did to the files, as its daemon has recorded it.
import { existsSync } from 'node:fs';
import type { Env } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { journalIdOf } from '../../bridge/journal.ts';
import { loadState } from '../../bridge/ledger.ts';
import type { SessionState } from '../../core/state.ts';
import { responseId } from '../../omnigent/mirror/items.ts';
import type { TurnChanges } from '../../wire/review.ts';
import { leftOutOf, shownPath } from '../../workspace/snapshots/diff.ts';
import { lookAt } from '../../workspace/snapshots/disk.ts';
import { Store } from '../../workspace/snapshots/store.ts';
import { Records, type Stretch, type TurnRecord } from '../../workspace/turns/records.ts';
import type { Caller } from '../caller.ts';
import { until } from '../waits.ts';

const FILES_IN_SUMMARY = 20;

export const recordsOf = (bridge: Bridge, env: Env) => new Records(new Store(bridge.snapshots, env));

export const haveAgentsAtWork = ({ agents, end }: SessionState) =>
  !end && agents.known.some(({ isRunning }) => isRunning);

/** A stretch lasts as long as its turn, or between turns as long as background agents work. */
export function isStretchOver(stretch: Stretch, state: SessionState): boolean {
  if (state.end) return true;
  return state.turn ? state.turn.id !== stretch.turn.id : !(stretch.isAfterTurn && haveAgentsAtWork(state));
}

/** Resolves once a turn that has ended is recorded. */
export async function settledRecords(bridge: Bridge, caller: Caller): Promise<Records> {
  required(bridge.session);
  const records = recordsOf(bridge, caller.env);
  await until(caller, "the last turn's snapshot", () => {
    const open = records.stretch.read();
    return !open || !bridge.daemon.isAlive() || !isStretchOver(open, loadState(bridge).state);
  });
  return records;
}

/** The record of a turn, or undefined for one that changed nothing. Rejects if there is no such turn, or it is not over. */
export function recordOf(bridge: Bridge, records: Records, number: number): TurnRecord | undefined {
  const { turnCount, turn } = loadState(bridge).state;
  if (number < 1 || number > turnCount)
    throw new Failure('usage', `There is no turn ${number}.`, `The session has had ${turnCount}, counted from 1.`);
  const open = records.stretch.read();
  if ((turn && number === turnCount) || (open?.turn.number === number && !open.isAfterTurn))
    throw new Failure('busy', `Turn ${number} has not ended.`, '`omni-qwen diff` shows the work so far.');
  const file = records.turn(number);
  return existsSync(file.path) ? required(file) : undefined;
}

export async function listTurns(bridge: Bridge, caller: Caller): Promise<TurnChanges[]> {
  const journalId = journalIdOf(bridge.journal) ?? '';
  return (await settledRecords(bridge, caller)).turns().map(({ number, id, prompt, files, ...record }) => ({
    turn: number,
    response_id: responseId(journalId, id),
    prompt,
    files: files.slice(0, FILES_IN_SUMMARY),
    file_count: files.length,
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    left_out: leftOutOf(record.omissions.slice(0, FILES_IN_SUMMARY), record.folder),
    failure: record.failure ?? null,
    is_undone: record.state !== 'applied',
  }));
}

/** Also those of which there is no copy, but none that git ignores or that somebody else changed. */
export function pathsOf({ changes, omissions }: TurnRecord): string[] {
  const uncopied = omissions.filter(({ reason }) => !['ignored', 'other', 'crowded'].includes(reason));
  return [...changes, ...uncopied].map(({ path }) => path);
}

/** The absolute paths that the session's turns changed, and that were not undone. */
export function ownPaths(bridge: Bridge): string[] {
  const turns = recordsOf(bridge, {}).turns();
  return [...new Set(turns.filter(({ state }) => state === 'applied').flatMap(pathsOf))];
}

/** The fields of a turn's JSON, for the turns with these ids in the journal. */
export async function changedFiles(bridge: Bridge, ids: number[], caller: Caller) {
  const records = await settledRecords(bridge, caller);
  const turns = records.turns().filter(({ id }) => ids.includes(id));
  const open = records.stretch.read();
  const isOpen = open !== undefined && ids.includes(open.turn.id);
  const edited = isOpen ? open.originals.filter(({ path, changedAt }) => lookAt(path)?.ctimeMs !== changedAt) : [];
  const paths = [
    ...turns.flatMap((turn) => pathsOf(turn).map((path) => shownPath(path, turn.folder))),
    ...edited.map(({ path }) => shownPath(path, open!.folders[0])),
  ];
  const isWhole = ({ failure, omissions }: TurnRecord) =>
    !failure && !omissions.some(({ reason }) => reason === 'crowded');
  return {
    changed_files: [...new Set(paths)].sort(),
    changed_files_complete: turns.every(isWhole) && !(isOpen && open.snapshots.length > 0),
  };
}
