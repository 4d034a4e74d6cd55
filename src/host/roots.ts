import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { expandHome, type Env } from '../base/environment.ts';
import { isWithin } from '../base/paths.ts';
import { Failure, hasCode } from '../base/failure.ts';

/** The path with its links resolved, as far as it exists. */
async function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async (error: unknown) => {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
    return join(await realPathOf(dirname(path)), basename(path));
  });
}

/** The folders that a host serves. It is the only way from a path that the server names to one on disk. */
export class Roots {
  private constructor(
    readonly folders: string[],
    private readonly env: Env,
  ) {}

  static async of(written: string[], env: Env): Promise<Roots> {
    return new Roots(await Promise.all(written.map((root) => realPathOf(expandHome(root, env)))), env);
  }

  async locate(named: string): Promise<string> {
    const path = expandHome(named || '~', this.env);
    if (isAbsolute(path)) return realPathOf(resolve(path));
    throw new Failure('usage', `"${named}" is not a whole path.`, 'Start it with / or ~.');
  }

  /** These and further real paths, such as the folder that a session has already. */
  and(folders: string[]): Roots {
    return new Roots([...this.folders, ...folders], this.env);
  }

  holds(realPath: string): boolean {
    return this.folders.some((root) => isWithin(realPath, root));
  }

  /** The real path. Rejects if that is under no root. */
  async require(named: string): Promise<string> {
    const path = await this.locate(named);
    if (this.holds(path)) return path;
    const hint = "Add it with --root, or to host.roots in omni-qwen's config.yaml.";
    throw new Failure(
      'unsafe_folder',
      `${named} is outside the folders that this host serves (${this.folders.join(', ')}).`,
      hint,
    );
  }

  /** The entries of a folder that lead down to a root, so that a picker can get there from above. */
  waysDownFrom(realPath: string): string[] {
    const below = this.folders.filter((root) => isWithin(root, realPath));
    return [...new Set(below.map((root) => root.slice(join(realPath, sep).length).split(sep)[0] ?? ''))];
  }
}
