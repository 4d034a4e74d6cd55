import { existsSync } from 'node:fs';
import { Failure } from '../../base/failure.ts';
import { excerpt } from '../../base/text.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { loadState } from '../../bridge/ledger.ts';
import { UndoNotes } from '../../bridge/undo-notes.ts';
import type { Restoring } from '../../wire/review.ts';
import type { Records } from '../../workspace/turns/records.ts';
import { restoreTurn, turnToRestore, type Direction, type UndoOptions } from '../../workspace/turns/undo.ts';
import type { Caller } from '../caller.ts';
import { refuseTakenWorktree } from '../workspace.ts';
import { haveAgentsAtWork, recordOf, settledRecords } from './turns.ts';

const FILES_NAMED = 50;

function noteOn(direction: Direction, prompt: string, { turn, files }: Restoring) {
  const lines = files
    .slice(0, FILES_NAMED)
    .map(({ path, old_path, status }) => `- ${old_path ? `${old_path} -> ` : ''}${path} (${status})`);
  if (files.length > lines.length) lines.push(`- and ${files.length - lines.length} more`);
  const [text, request] = [lines.join('\n'), JSON.stringify(excerpt(prompt, 120))];
  const news =
    direction === 'undo'
      ? `The user has undone the file changes that you made for the request ${request}. These files are back as they were before it, and commits are unchanged. Do not make those changes again unless you are asked to.`
      : `The user has brought back the file changes that you made for the request ${request}, which had been undone.`;
  const title = `The changes of turn ${turn} were ${direction === 'undo' ? 'undone' : 'brought back'}`;
  return { title, text, for_model: `${news} Read a file again before you edit it.\n${text}` };
}

/** A stretch that a dead daemon left open would take the undo for its turn's own work. */
function requireRest(bridge: Bridge, records: Records): void {
  const isAlive = bridge.daemon.isAlive();
  const { state } = loadState(bridge);
  if (!existsSync(records.stretch.path) && !(isAlive && (state.turn ?? haveAgentsAtWork(state)))) return;
  throw isAlive
    ? new Failure('busy', 'qwen is at work on the files.', 'Wait for it, or stop its turn first.')
    : new Failure('busy', "The session's last turn is not recorded yet.", 'Run `omni-qwen sync`, and try again.');
}

/** Undoes or redoes one turn, whether or not the session runs. */
export async function undoTurn(
  bridge: Bridge,
  direction: Direction,
  wanted: UndoOptions & { turn?: number },
  caller: Caller,
): Promise<Restoring> {
  const records = await settledRecords(bridge, caller);
  refuseTakenWorktree(required(bridge.session));
  return records.store.use(() => {
    requireRest(bridge, records);
    const { turn } = wanted;
    const record = turn === undefined ? turnToRestore(records.turns(), direction) : recordOf(bridge, records, turn);
    if (!record)
      throw new Failure(
        'no_changes',
        turn === undefined ? `There is nothing to ${direction}.` : `Turn ${turn} changed no file that has a snapshot.`,
        '',
      );
    const onStart = (plan: Restoring) => new UndoNotes(bridge).add(noteOn(direction, record.prompt, plan));
    return restoreTurn(records, record, direction, { ...wanted, onStart });
  });
}
