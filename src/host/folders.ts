import { mkdir, readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasCode } from '../base/failure.ts';
import { isWithin } from '../base/paths.ts';
import type { FolderEntry, HostRequestOf } from '../wire/host-frames.ts';
import type { Roots } from './roots.ts';

const statOf = (path: string) => stat(path).catch(() => undefined);

export async function statPath({ path }: HostRequestOf<'stat'>, roots: Roots) {
  const canonical_path = await roots.require(path);
  const found = await statOf(canonical_path);
  return found ? { exists: true, type: found.isDirectory() ? 'directory' : 'file', canonical_path } : { exists: false };
}

async function entryOf(folder: string, name: string): Promise<FolderEntry[]> {
  const path = join(folder, name);
  const found = await statOf(path);
  if (!found) return [];
  const [type, bytes] = found.isDirectory() ? ['directory', null] : ['file', found.size];
  return [{ name, path, type, bytes, modified_at: Math.floor(found.mtimeMs / 1000) }];
}

/** A picker opens at `~`. Where that leads to no root, it opens at the nearest folder that leads to all. */
async function startOf(roots: Roots): Promise<string> {
  const home = await roots.locate('~');
  if (roots.holds(home) || roots.waysDownFrom(home).length > 0) return home;
  let above = dirname(roots.folders[0] ?? home);
  while (!roots.folders.every((root) => isWithin(root, above))) above = dirname(above);
  return above;
}

/** A folder above the roots shows only the ways down to them. */
export async function listFolder({ path, limit, after, before }: HostRequestOf<'list_dir'>, roots: Roots) {
  const folder = await (['', '~'].includes(path) ? startOf(roots) : roots.locate(path));
  const ways = roots.holds(folder) ? [] : roots.waysDownFrom(folder);
  if (ways.length === 0 && !(await statOf(await roots.require(folder)))?.isDirectory())
    return { entries: [], error: `${path} is no folder.` };
  const isOnPage = (name: string) => (!after || join(folder, name) > after) && (!before || join(folder, name) < before);
  const names = (ways.length > 0 ? ways : await readdir(folder)).sort().filter(isOnPage);
  const page = names.slice(0, limit ?? 1000);
  const entries = (await Promise.all(page.map((name) => entryOf(folder, name)))).flat();
  return { path: folder, entries, has_more: names.length > page.length };
}

export async function createFolder(request: HostRequestOf<'create_dir'>, roots: Roots) {
  const path = await roots.require(request.path);
  try {
    await mkdir(path);
    return { path };
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return { error: `${path} exists already.` };
    throw error;
  }
}
