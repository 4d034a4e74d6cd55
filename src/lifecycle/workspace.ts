import { realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { Failure } from '../base/failure.ts';
import type { SessionRecord } from '../bridge/records.ts';
import { repositoryOf } from '../qwen/worktrees.ts';
import { linkedAt, markOf } from '../workspace/worktrees/record.ts';
import type { Caller } from './caller.ts';

/** The folder's real path, under which qwen files its recordings, or undefined if this machine has no such folder. */
export async function realFolder(path: string): Promise<string | undefined> {
  const found = isAbsolute(path) ? await stat(path).catch(() => undefined) : undefined;
  return found?.isDirectory() ? realpath(path) : undefined;
}

/** The same, or for a worktree that qwen removed as it ended, its repository's. */
export const folderOrRepository = async (path: string) =>
  (await realFolder(path)) ?? realFolder(repositoryOf(path) ?? '');

/** The real path of the caller's workspace. */
export async function requireWorkspace({ workspace }: Caller): Promise<string> {
  const folder = await realFolder(workspace);
  if (folder) return folder;
  const name = workspace ? `The folder ${workspace}` : 'The current folder';
  throw new Failure('bad_file', `${name} does not exist.`, 'Start the session in another one.');
}

/** The path of an archived session's worktree, if another worktree has been made there since. */
export function takenWorktreeOf({ archived_worktree: old }: SessionRecord): string | undefined {
  return old && linkedAt(old.path)?.path === old.path && markOf(old.path) !== old.mark ? old.path : undefined;
}

export function refuseTakenWorktree(session: SessionRecord): void {
  const path = takenWorktreeOf(session);
  if (!path) return;
  const message = `This session was archived, and its worktree's place, ${path}, is another task's now.`;
  throw new Failure('cannot_resume', message, 'Archive that task first, or start a new session.');
}
