import type { Stats } from 'node:fs';
import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { ifMissing, notFound, Refused } from './refused.ts';

/** `path` is the name that the web used, and `real` the absolute one with no link left in it. */
export interface Place {
  path: string;
  real: string;
  stats: Stats;
}

/** In any case, since some file systems ignore it. */
export const isGitName = (name: string) => name.toLowerCase() === '.git';

const outside = () =>
  new Refused(403, 'outside_workspace', 'Only paths inside the workspace, and outside .git, are served.');

/** The only way from a path that the web names to one on disk. */
export class Workspace {
  private constructor(readonly root: string) {}

  static async at(folder: string): Promise<Workspace> {
    return new Workspace(await realpath(folder));
  }

  /** A file or folder that exists. A link is followed only to a target inside. */
  async find(path: string): Promise<Place> {
    const real = this.confine(await realpath(this.absolute(path)));
    const stats = await lstat(real);
    // Opening a FIFO or a device can wait for ever, or act on it.
    if (!stats.isFile() && !stats.isDirectory()) throw notFound();
    return { path, real, stats };
  }

  /** The entry itself, even if it is a link. */
  async findUnfollowed(path: string): Promise<Place> {
    const real = join((await this.find(dirname(path))).real, basename(this.absolute(path)));
    return { path, real, stats: await lstat(real) };
  }

  /** Where a write to `path` lands. A dangling link on the way is refused. */
  async destination(path: string): Promise<{ real: string; stats?: Stats }> {
    if (await lstat(this.absolute(path)).catch(ifMissing)) return this.find(path);
    const parent = await this.destination(dirname(path));
    return { real: join(parent.real, basename(path)) };
  }

  /** Checks the name alone: the result may still lead through a link. */
  absolute(path: string): string {
    if (path.startsWith('/') || path.includes('\0') || path.split('/').includes('..')) throw outside();
    return this.confine(join(this.root, path));
  }

  private confine(absolute: string): string {
    const names = relative(this.root, absolute).split('/');
    if (names[0] === '..' || names.some(isGitName)) throw outside();
    return absolute;
  }
}

export function entryOf({ path, stats }: Place) {
  return {
    id: path,
    name: basename(path),
    path,
    type: stats.isDirectory() ? 'directory' : 'file',
    bytes: stats.isDirectory() ? null : stats.size,
    modified_at: Math.floor(stats.mtimeMs / 1000),
  };
}

/** The entries of those paths that are served. */
export async function entriesOf(workspace: Workspace, paths: string[]) {
  const found = await Promise.allSettled(paths.map((path) => workspace.find(path)));
  return found.flatMap((result) => (result.status === 'fulfilled' ? [entryOf(result.value)] : []));
}
