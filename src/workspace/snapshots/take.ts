import { createHash } from 'node:crypto';
import { accessSync, constants, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { expandHome, stateRoot, type Env } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { JsonFile } from '../../base/files.ts';
import { destinationOf, isWithin } from '../../base/paths.ts';
import type { Git } from '../git.ts';
import { isStorable, lookAt, lookAtEach, modeOf } from './disk.ts';
import { foldersOf, LIMITS, Reason, shedFolders, totalOf } from './limits.ts';
import { listDifferences, listInner } from './list.ts';
import { joined, seedIndex, Site, siteOf } from './seed.ts';
import type { Store } from './store.ts';

/** git compares a file's times in whole seconds, so it misses a `chmod` that follows a look this closely. */
const RECENT_MS = 2000;
const MAX_STAMPS = 1000;
const USUAL_MODES = ['100644', '100755', '120000', '40755'];

/** Something that is there and not in the tree. A file's stamp changes with it. */
const Unseen = z.object({ reason: Reason, stamp: z.string().optional() });
export type Unseen = z.infer<typeof Unseen>;

/** A folder's files at one moment. Paths are relative to `top`, and those of folders end in a slash. */
export const Snapshot = z.object({
  ...Site.shape,
  tree: z.string(),
  at: z.number(),
  /** The modes that a tree cannot hold. */
  modes: z.array(z.tuple([z.string(), z.string()])),
  unseen: z.array(z.tuple([z.string(), Unseen])),
});
export type Snapshot = z.infer<typeof Snapshot>;

export const folderOf = ({ top, prefix }: Snapshot) => join(top, prefix, '.');

/** The latest snapshot, which our index stands for. `again` are looked at next time, whatever git says of them. */
const Latest = z.object({ snapshot: Snapshot, again: z.array(z.string()) });

const stampOf = (stats: Stats | undefined) => stats && `${stats.size} ${stats.ctimeMs}`;

function canRead(path: string, stats: Stats): boolean {
  try {
    if (stats.isFile()) accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Rejects for a folder of which nothing may be copied. */
export function requireSnapshotsOf(folder: string, env: Env): void {
  if (isWithin(destinationOf(expandHome('~', env)), folder))
    throw new Failure('no_snapshot', 'omni-qwen takes no snapshots of a home folder.', "Work in a project's folder.");
}

class Taking {
  readonly at = Date.now();
  readonly modes: Map<string, string>;
  readonly unseen = new Map<string, Unseen>();
  readonly again = new Set<string>();
  private readonly seenFolders = new Set<string>();
  private readonly git: Git;

  constructor(
    private readonly store: Store,
    private readonly site: Site,
    index: string,
    modes: Snapshot['modes'] = [],
  ) {
    this.modes = new Map(modes);
    this.git = store.writer(site.top).with({ variables: { GIT_WORK_TREE: site.top, GIT_INDEX_FILE: index } });
  }

  readonly see = (path: string, stats: Stats): void => {
    this.noteMode(path, stats);
    if (stats.ctimeMs > this.at - RECENT_MS) this.again.add(path);
    for (const folder of foldersOf(path)) {
      if (this.seenFolders.has(folder)) break;
      this.seenFolders.add(folder);
      this.noteMode(folder, lookAt(join(this.site.top, folder)));
    }
  };

  private noteMode(path: string, stats: Stats | undefined): void {
    if (stats && !USUAL_MODES.includes(modeOf(stats))) this.modes.set(path, modeOf(stats));
    else this.modes.delete(path);
  }

  /** Brings the index up to date. It may lack the `tracked` paths, and be wrong about the `doubted`. */
  async update(tracked: string[], doubted: string[]): Promise<boolean> {
    const { changed, untracked } = await this.list();
    const known = new Set([...changed, ...doubted]);
    const fresh = new Map((await this.withInnerFiles([...tracked, ...untracked])).map((path) => [path, 1]));
    for (const path of known) fresh.delete(path);
    const crowded = shedFolders(fresh, LIMITS.copiedFiles);
    const [ofKnown, ofFresh] = [new Map<string, number>(), new Map<string, number>()];
    await lookAtEach(this.site.top, [...known, ...fresh.keys()], (path, stats) => {
      if (this.admit(path, stats)) (known.has(path) ? ofKnown : ofFresh).set(path, stats.size);
    });
    // A file that the index has goes before any new one.
    crowded.push(
      ...shedFolders(ofKnown, LIMITS.copiedBytes),
      ...shedFolders(ofFresh, LIMITS.copiedBytes - totalOf(ofKnown)),
    );
    for (const folder of crowded) this.unseen.set(folder, { reason: 'crowded' });

    const gone = [...known].filter((path) => !ofKnown.has(path));
    const copied = [...ofKnown.keys(), ...ofFresh.keys()];
    if (gone.length > 0) await this.git.bytes(['update-index', '--force-remove', '-z', '--stdin'], joined(gone));
    if (copied.length > 0)
      await this.git.bytes(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joined(copied));
    return gone.length + copied.length > 0;
  }

  writeTree(): Promise<string> {
    return this.git.text(['write-tree', '--missing-ok']);
  }

  private async list() {
    const { top } = this.site;
    const { changed, untracked, ignored } = await listDifferences(this.git, this.site);
    for (const [index, path] of ignored.entries()) {
      const isStamped = !path.endsWith('/') && index < MAX_STAMPS;
      this.unseen.set(path, { reason: 'ignored', stamp: isStamped ? stampOf(lookAt(join(top, path))) : undefined });
    }
    const ours = `${destinationOf(stateRoot(this.store.env))}/`;
    return { changed, untracked: untracked.filter((path) => !`${top}/${path}`.startsWith(ours)) };
  }

  private async withInnerFiles(paths: string[]): Promise<string[]> {
    const all = paths.filter((path) => !path.endsWith('/'));
    for (const inner of paths.filter((path) => path.endsWith('/'))) {
      const files = await listInner(join(this.site.top, inner), this.store.env);
      if (!files) this.unseen.set(inner, { reason: 'unreadable' });
      for (const path of files ?? []) all.push(inner + path);
    }
    return all;
  }

  private admit(path: string, stats: Stats | undefined): stats is Stats {
    const { top } = this.site;
    const folder = dirname(join(top, path));
    if (path.includes('\uFFFD') && !stats) this.unseen.set(path, { reason: 'unreadable' });
    // Behind a link is another folder's file.
    if (!isStorable(stats) || destinationOf(folder) !== folder) return false;
    const reason = stats.size > LIMITS.fileBytes ? 'large' : !canRead(join(top, path), stats) && 'unreadable';
    if (reason) this.unseen.set(path, { reason, stamp: stampOf(stats) });
    else this.see(path, stats);
    return !reason;
  }
}

/** Call within `store.use`. One that fails leaves nothing that a later one would trust. */
export async function takeSnapshot(store: Store, folder: string): Promise<Snapshot> {
  requireSnapshotsOf(folder, store.env);
  const index = join(store.scratch, `index-${createHash('sha1').update(folder).digest('hex').slice(0, 12)}`);
  const latest = new JsonFile(`${index}.json`, Latest);
  const last = latest.read();
  for (const path of last ? [latest.path] : [latest.path, index]) rmSync(path, { force: true });
  const site = last?.snapshot ?? (await siteOf(folder, store));
  const taking = new Taking(store, site, index, last?.snapshot.modes);
  const tracked = last ? [] : await seedIndex({ store, site, index, see: taking.see });
  const hasChanged = await taking.update(tracked, last?.again ?? []);
  const tree = last && !hasChanged ? last.snapshot.tree : await taking.writeTree();
  const snapshot = { ...site, tree, at: taking.at, modes: [...taking.modes], unseen: [...taking.unseen] };
  latest.write({ snapshot, again: [...taking.again] });
  return snapshot;
}
