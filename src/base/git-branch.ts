// These are asked often, so they read git's files and start no process.
import { dirname, join, resolve } from 'node:path';
import { statSync } from 'node:fs';
import { readText } from './files.ts';

/** The top of the checkout that has this folder, and git's folder for it. */
export function checkoutOf(folder: string): { path: string; gitDir: string } | undefined {
  try {
    const entry = join(folder, '.git');
    const found = statSync(entry, { throwIfNoEntry: false });
    if (found?.isDirectory()) return { path: folder, gitDir: entry };
    const linked = found?.isFile() && /^gitdir: (.+)/.exec(readText(entry) ?? '')?.[1];
    if (linked) return { path: folder, gitDir: resolve(folder, linked) };
  } catch {
    return undefined;
  }
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

export function branchIn(gitDir: string): string | null {
  try {
    // A repository in the reftable format names ".invalid" here.
    return /^ref: refs\/heads\/([^.\s]\S*)/.exec(readText(join(gitDir, 'HEAD')) ?? '')?.[1] ?? null;
  } catch {
    return null;
  }
}

/** The branch that is checked out, or null. */
export function branchOf(folder: string): string | null {
  const checkout = checkoutOf(folder);
  return checkout ? branchIn(checkout.gitDir) : null;
}
