import { lstatSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { hasCode } from '../../base/failure.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { loadState } from '../../bridge/ledger.ts';
import type { CallStep } from '../../lifecycle/steer/send.ts';
import { changedPaths } from '../../panels/files/changes.ts';
import { Git } from '../../panels/files/git.ts';
import { listTouched } from '../../panels/files/touched.ts';
import { Workspace } from '../../panels/files/workspace.ts';
import { folderInUse } from '../../qwen/worktrees.ts';
import { listOf } from '../../wire/api.ts';
import { FileEntry } from '../../wire/files.ts';

const EDITING = ['edit', 'write_file', 'notebook_edit'];
const Edited = z.union([
  z.object({ file_path: z.string() }).transform((input) => input.file_path),
  z.object({ notebook_path: z.string() }).transform((input) => input.notebook_path),
]);

/** For a file that is gone, when its nearest folder changed. */
function changedAt(path: string): number {
  try {
    return lstatSync(path).ctimeMs;
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
    return changedAt(dirname(path));
  }
}

async function writtenSince(since: number, folder: string): Promise<{ paths: string[]; isComplete: boolean }> {
  const git = await Git.at(folder);
  if (git) {
    const paths = [...(await changedPaths(git)).keys()].filter((path) => changedAt(join(folder, path)) >= since);
    return { paths, isComplete: true };
  }
  const { data, has_more } = listOf(FileEntry).parse(
    (await listTouched(await Workspace.at(folder), since, Infinity)).body,
  );
  return { paths: data.map(({ path }) => path), isComplete: !has_more };
}

/**
 * The files that a turn's edits changed, and if it ran a command, those that were written in its folder meanwhile.
 * The list is marked as incomplete if git fails, or a folder without git is too large to look through.
 */
export async function changedFiles(steps: CallStep[], bridge: Bridge) {
  const calls = steps.filter((step) => step.type === 'tool_call');
  const resultOf = (id: string) =>
    steps.filter((step) => step.type === 'tool_result').find(({ call_id }) => call_id === id);
  const edits = calls.filter(({ tool, call_id }) => EDITING.includes(tool) && resultOf(call_id)?.status === 'ok');
  const command = calls.find(({ tool, call_id }) => tool === 'run_shell_command' && resultOf(call_id)?.ran);
  if (edits.length === 0 && !command) return { changed_files: [], changed_files_complete: true };
  const folder = folderInUse(loadState(bridge).state, required(bridge.session).workspace);
  const written = command
    ? await writtenSince(Date.parse(command.at), folder).catch(() => undefined)
    : { paths: [], isComplete: true };
  const paths = [...edits.flatMap(({ input }) => Edited.safeParse(input).data ?? []), ...(written?.paths ?? [])].map(
    (path) => resolve(folder, path),
  );
  const shown = paths.map((path) => (path.startsWith(`${folder}/`) ? relative(folder, path) : path));
  return { changed_files: [...new Set(shown)].sort(), changed_files_complete: written?.isComplete ?? false };
}
