// `diff`, `undo` and `redo`.
import type { Command } from 'commander';
import { printable } from '../../base/text.ts';
import { requireLatest } from '../../lifecycle/naming.ts';
import { diffOf } from '../../lifecycle/review/diff.ts';
import { undoTurn } from '../../lifecycle/review/undo.ts';
import type { Changes, FileChange } from '../../wire/review.ts';
import type { Direction } from '../../workspace/turns/undo.ts';
import { processCaller } from '../caller.ts';
import { note, print, printJson, table, type JsonOption } from '../output.ts';

const LEFT_OUT_NAMED = 20;

interface Options extends JsonOption {
  turn?: number | 'last';
  stat?: boolean;
  force?: boolean;
  dryRun?: boolean;
}

/** The fields are a contract. */
function publicChanges({ turn, files, left_out }: Changes) {
  return {
    turn,
    files: files.map(({ path, status, added, removed, old_path }) => ({ path, status, added, removed, old_path })),
    left_out: left_out.map(({ path, reason }) => ({ path, reason })),
  };
}

function listOf(files: FileChange[]): string {
  const rows = files.map(({ path, old_path, status, added, removed, is_binary }) => [
    status,
    is_binary ? 'binary' : `+${added} -${removed}`,
    (old_path ? `${old_path} -> ${path}` : path).replaceAll('\n', '\\n'),
  ]);
  return table(rows);
}

function noteLeftOut({ left_out }: Changes): void {
  for (const { path, words } of left_out.slice(0, LEFT_OUT_NAMED)) note(`Left out: ${path}. ${words}`);
  if (left_out.length > LEFT_OUT_NAMED) note(`Left out: ${left_out.length - LEFT_OUT_NAMED} more, which --json lists.`);
}

const COLOURS: [RegExp, number][] = [
  [/^(diff |index |--- |\+\+\+ )/, 1],
  [/^@@/, 36],
  [/^\+/, 32],
  [/^-/, 31],
];

function coloured(line: string): string {
  const [, code] = COLOURS.find(([start]) => start.test(line)) ?? [];
  return code && process.stdout.hasColors() ? `\x1b[${code}m${line}\x1b[m` : line;
}

async function diff(id: string | undefined, { turn, stat, json }: Options): Promise<void> {
  const caller = processCaller();
  const { patch = Buffer.alloc(0), ...changes } = await diffOf(
    requireLatest(id, caller),
    { turn, withPatch: !stat },
    caller,
  );
  if (json) return printJson({ ...publicChanges(changes), patch: stat ? undefined : patch.toString() });
  if (changes.files.length === 0)
    note(changes.turn ? `Turn ${changes.turn} changed no file.` : 'The session has changed no file.');
  else if (stat) print(listOf(changes.files));
  else if (process.stdout.isTTY) process.stdout.write(printable(patch.toString()).split('\n').map(coloured).join('\n'));
  else process.stdout.write(patch);
  noteLeftOut(changes);
}

async function restore(direction: Direction, id: string | undefined, { turn, force, dryRun, json }: Options) {
  const caller = processCaller();
  const show = (plan: Changes) => {
    if (json) return;
    note(`${direction === 'undo' ? 'Undoing' : 'Redoing'} turn ${plan.turn} makes these changes:`);
    if (plan.files.length > 0) print(listOf(plan.files));
    noteLeftOut(plan);
  };
  const wanted = { turn: turn === 'last' ? undefined : turn, force, dry_run: dryRun, onPlan: show };
  const plan = await undoTurn(requireLatest(id, caller), direction, wanted, caller);
  if (json) return printJson({ ...publicChanges(plan), conflicts: plan.conflicts.map(({ path }) => path) });
  if (dryRun) for (const { path, words } of plan.conflicts) note(`In the way: ${path}. ${words}`);
  else note(`Done. \`omni-qwen ${direction === 'undo' ? 'redo' : 'undo'}\` takes this back.`);
}

export function run(id: string | undefined, options: Options, command: Command): Promise<void> {
  const name = command.name();
  return name === 'undo' || name === 'redo' ? restore(name, id, options) : diff(id, options);
}
