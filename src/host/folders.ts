import { mkdir, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../base/failure.ts';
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

/** A folder above the roots shows only the ways down to them. A picker starts at `~`, so that always leads to them. */
export async function listFolder({ path, limit, after, before }: HostRequestOf<'list_dir'>, roots: Roots) {
  const folder = await roots.locate(path);
  const ways = roots.holds(folder) ? [] : roots.waysDownFrom(folder);
  if (ways.length === 0 && !roots.holds(folder) && folder === (await roots.locate('~'))) {
    const entries = await Promise.all(roots.folders.map((root) => entryOf('', root)));
    return { path: folder, entries: after ? [] : entries.flat(), has_more: false };
  }
  if (ways.length === 0 && !(await statOf(await roots.require(path)))?.isDirectory())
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
