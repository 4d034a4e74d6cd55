// A first snapshot starts from a copy of the user's index, so that it need not read the files that git has stored.
import { copyFileSync, existsSync, readdirSync, rmSync, statSync, utimesSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { Git } from '../git.ts';
import { isStorable, lookAtEach } from './disk.ts';
import type { Store } from './store.ts';

/** Where a folder lies. Outside a repository, and where that ignores it, it is its own `top`. */
export const Site = z.object({
  top: z.string(),
  /** The way down from `top`: empty, or with a final slash. */
  prefix: z.string(),
  repository: z.object({ index: z.string(), common: z.string(), isSha1: z.boolean() }).optional(),
});
export type Site = z.infer<typeof Site>;

/** Files whose content git may have changed on the way in, without changing its size. */
const CONVERTED = ':(exclude,attr:!filter !ident !working-tree-encoding)';
const QUESTIONS = ['--show-toplevel', '--show-prefix', '--git-dir', '--git-common-dir', '--show-object-format'];

export const joined = (paths: Iterable<string>) => [...paths].map((path) => `${path}\0`).join('');

export async function siteOf(folder: string, { env }: Store): Promise<Site> {
  const git = Git.inert(folder, env, { variables: { GIT_LITERAL_PATHSPECS: '0' } });
  const found = await git.find(['rev-parse', '--path-format=absolute', ...QUESTIONS]);
  const [top, prefix = '', own = '', common = '', format] = found?.split('\n') ?? [];
  if (!top || (prefix && (await git.find(['check-ignore', '.'])))) return { top: folder, prefix: '' };
  return { top, prefix, repository: { index: join(own, 'index'), common, isSha1: format === 'sha1' } };
}

/** With its time, by which git knows the entries that were written too late for their own times to be trusted. */
function copyIndex(from: string, to: string, store: Store): string[] {
  const { atime, mtime } = statSync(from);
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
  const parts = readdirSync(dirname(from)).filter((name) => name.startsWith('sharedindex.'));
  for (const name of parts) copyFileSync(join(dirname(from), name), join(store.dir, name));
  return parts.map((name) => join(store.dir, name));
}

interface Seeding {
  store: Store;
  site: Site;
  index: string;
  see: (path: string, stats: Stats) => void;
}

/** Fills our index with the entries that can be borrowed, and resolves to the other tracked paths. */
export async function seedIndex({ store, site, index, see }: Seeding): Promise<string[]> {
  const { top, prefix, repository } = site;
  if (!repository || !existsSync(repository.index)) return [];
  const theirs = Git.inert(top, store.env, { variables: { GIT_LITERAL_PATHSPECS: '0' } });
  const isHere = (path: string) => path.startsWith(prefix);
  if (!repository.isSha1) return (await theirs.records(['ls-files', '-z'])).filter(isHere);

  store.borrowFrom(join(repository.common, 'objects'));
  const parts = copyIndex(repository.index, index, store);
  // A sparse index has whole trees as entries, which only the repository can spell out.
  const own = store.reader.with({ variables: { GIT_WORK_TREE: top, GIT_INDEX_FILE: index } });
  const [listed, converted] = await Promise.all([
    own.records(['-C', top, 'ls-files', '-z', '--stage', '-v']),
    theirs.records(['ls-files', '-z', '--', '.', CONVERTED]),
  ]);
  const refused = new Set(converted.filter(isHere));
  const ids = new Map<string, string>();
  for (const entry of listed) {
    const path = entry.slice(entry.indexOf('\t') + 1);
    const isPlain = entry.startsWith('H 1') && !entry.startsWith('H 16');
    if (isPlain && isHere(path)) ids.set(path, entry.slice(9, 49));
    else if (entry.startsWith('M') || isHere(path)) refused.add(path);
  }
  // Another size shows that git has changed the line ends.
  const sizes = await store.sizesOf(ids.values());
  await lookAtEach(top, ids.keys(), (path, stats) => {
    if (isStorable(stats) && stats.size > 0 && stats.size === sizes.get(ids.get(path)!)) see(path, stats);
    else refused.add(path);
  });
  await own.bytes(
    ['-C', top, 'update-index', '--force-write-index', '--force-remove', '-z', '--stdin'],
    joined(refused),
  );
  for (const part of parts) rmSync(part);
  return [...refused].filter(isHere);
}
