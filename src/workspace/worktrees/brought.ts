// Tells what was copied into a worktree, or made by its set-up command, from the work that was done there.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'jsonc-parser';
import { OWNER_FILE, type WorktreeRecord } from './record.ts';

/** A file's times come from a clock that can lag by this much. */
const CLOCK_LAG_MS = 20;
/** Tools write their caches into these all the time. */
const INSTALLED = ['node_modules', '.venv', 'venv', '__pycache__'];

/** Undefined for what is no file. qwen rewrites its settings to add a version, which is no change. */
export function digestOf(path: string): string | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const bytes = readFileSync(path);
  const isSettings = path.endsWith('/.qwen/settings.json');
  const content = isSettings ? JSON.stringify({ ...(parse(bytes.toString()) as object), $version: undefined }) : bytes;
  return createHash('sha256').update(content).digest('hex');
}

/** The paths with a time that is after their last change, and before any further one. */
export async function stamped(paths: string[]): Promise<WorktreeRecord['brought']> {
  const now = Date.now() + 1;
  if (paths.length > 0) await sleep(CLOCK_LAG_MS);
  return Object.fromEntries(paths.map((path) => [path.replace(/\/$/, ''), now]));
}

/** Whether a new worktree would have this file or folder again. */
export function canBeBroughtBack(entry: string, root: string, record: WorktreeRecord | undefined): boolean {
  const name = entry.replace(/\/$/, '');
  if (name === OWNER_FILE) return true;
  const found = lstatSync(join(root, name), { throwIfNoEntry: false });
  if (!record || !found) return false;
  if (Object.hasOwn(record.settings, name)) return record.settings[name] === digestOf(join(root, name));
  const timeOf = (path: string): number | undefined =>
    Object.hasOwn(record.brought, path) ? record.brought[path] : path === '.' ? undefined : timeOf(dirname(path));
  const time = timeOf(name);
  if (!found.isDirectory()) return found.ctimeMs <= (time ?? 0);
  if (time !== undefined && INSTALLED.includes(basename(name))) return true;
  return readdirSync(join(root, name)).every((child) => canBeBroughtBack(`${name}/${child}`, root, record));
}
