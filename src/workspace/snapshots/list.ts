// Asks git which paths may differ from our index.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { isWithin } from '../../base/paths.ts';
import { Git } from '../git.ts';
import type { Site } from './seed.ts';

const LISTING = { timeoutMs: 15_000 };
const MAX_PATHSPECS = 100;
const WORKTREES = '.qwen/worktrees/';
/** What a folder with no repository has had no reason to ignore. */
const BY_PRODUCTS = ['node_modules/', '.venv/', '__pycache__/'];

/** Whether a folder's snapshots cover this path. Each of its worktrees has its own. */
export const isPartOf = (path: string, folder: string) =>
  isWithin(path, folder) && !`/${relative(folder, path)}`.includes(`/${WORKTREES}`);

/** Sorts what the index lacks at or below `places` into what is ignored and what is not. */
async function listOthers(git: Git, { prefix, repository }: Site, places: string[]) {
  if (places.length === 0) return { untracked: [], ignored: [] };
  const others = ['ls-files', '-z', '--others'];
  const canBeNamed = places.length <= MAX_PATHSPECS && !places.some((path) => path.includes('\uFFFD'));
  const own = repository && join(repository.common, 'info/exclude');
  const scope = [
    '--exclude-standard',
    ...[`**/${WORKTREES}`, ...(repository ? [] : BY_PRODUCTS)].map((pattern) => `--exclude=${pattern}`),
    ...(own && existsSync(own) ? [`--exclude-from=${own}`] : []),
    '--',
    // git fails if all of the paths lie in one ignored folder. It never lists this one.
    '.git',
    ...(canBeNamed ? places : [prefix || '.']),
  ];
  const [untracked, ignored] = await Promise.all([
    git.records([...others, ...scope]),
    git.records([...others, '--ignored', '--directory', ...scope]),
  ]);
  return { untracked, ignored };
}

/** An ignored folder is named as a whole, with a final slash, and so is a repository within the folder. */
export async function listDifferences(git: Git, site: Site) {
  const [listing, here] = [git.with(LISTING), ['--', site.prefix || '.']];
  const [changed, strays] = await Promise.all([
    listing.records(['diff-files', '-z', '--name-only', ...here]),
    listing.records(['ls-files', '-z', '--others', '--directory', ...here]),
  ]);
  // This spares a second walk of the whole tree. A folder that has taken a file's place is only among the changed.
  return { changed, ...(await listOthers(listing, site, [...strays, ...changed])) };
}

/** The files of such an inner repository, into which git looks only once the index has one. Undefined if git fails. */
export async function listInner(folder: string, env: Env): Promise<string[] | undefined> {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = await Git.inert(folder, env, LISTING).find(listing);
  return files?.split('\0').filter((path) => path && !path.endsWith('/'));
}
