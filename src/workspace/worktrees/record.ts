// What we know of a worktree lies in git's own folder for it, so it is in no commit, and goes with the worktree.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { JsonFile, readText } from '../../base/files.ts';
import { branchIn, checkoutOf } from '../../base/git-branch.ts';

const WorktreeRecord = z.object({
  version: z.literal(1),
  /** The branch that it came from. */
  base: z.string().nullable(),
  /** The main checkout. */
  repository: z.string(),
  /** The digest of each of qwen's files, as it was copied in. */
  settings: z.record(z.string(), z.string()),
  /** The other paths that were copied in or made by the set-up command, and the time by which that was done. */
  brought: z.record(z.string(), z.number()),
  setup: z.enum(['due', 'ran', 'none']),
});
export type WorktreeRecord = z.infer<typeof WorktreeRecord>;

export const recordIn = (gitDir: string) => new JsonFile(join(gitDir, 'omni-qwen.json'), WorktreeRecord);

/** A linked worktree. `base` is the branch that it came from, and that it is merged into. */
export interface WorktreeFacts {
  path: string;
  branch: string | null;
  base: string | null;
}

/** The linked worktree that has this folder, with git's folder for it and the one that all of the repository shares. */
export function linkedAt(folder: string) {
  const checkout = checkoutOf(folder);
  const common = checkout && readText(join(checkout.gitDir, 'commondir'))?.trim();
  return checkout && common ? { ...checkout, commonDir: resolve(checkout.gitDir, common) } : undefined;
}

/** As `worktreeAt`, for what is asked often: it reads git's files, and starts no process. */
export function worktreeIn(folder: string): WorktreeFacts | null {
  const linked = linkedAt(folder);
  if (!linked) return null;
  const { path, gitDir, commonDir } = linked;
  return { path, branch: branchIn(gitDir), base: recordIn(gitDir).read()?.base ?? branchIn(commonDir) };
}

export function isSetupDue(folder: string): boolean {
  const linked = linkedAt(folder);
  return linked !== undefined && recordIn(linked.gitDir).read()?.setup === 'due';
}

/** It names the chat that a worktree belongs to. qwen lets no other chat remove that worktree. */
export const OWNER_FILE = '.qwen-session';

/** Makes a chat the owner of a worktree of ours that has none. */
export function claimWorktree(folder: string, chatId: string): void {
  const linked = linkedAt(folder);
  if (!linked || !recordIn(linked.gitDir).read()) return;
  try {
    writeFileSync(join(linked.path, OWNER_FILE), chatId, { flag: 'wx' });
  } catch {
    // It has an owner, or cannot be written to. The session works either way.
  }
}

const markFile = (path: string) => {
  const linked = linkedAt(path);
  return linked?.path === path ? join(linked.gitDir, 'omni-qwen-mark') : undefined;
};

/** A mark tells a worktree from a later one at the same path. */
export function markOf(path: string): string | undefined {
  const file = markFile(path);
  return file && readText(file);
}

/** Returns the mark that the worktree has now. */
export function markWorktree(path: string, mark = markOf(path) ?? randomUUID()): string {
  const file = markFile(path);
  if (file) writeFileSync(file, mark);
  return mark;
}
