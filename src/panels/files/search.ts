import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Reply } from '../../wire/reply.ts';
import { Git } from '../../workspace/git.ts';
import { matcherOf } from './globs.ts';
import { entriesOf, isGitName, type Place, type Workspace } from './workspace.ts';

const SEARCH_MS = 5000;

const Search = z.object({
  q: z.string().trim().min(1).toLowerCase(),
  include: z.string().optional(),
  exclude: z.string().optional(),
  limit: z.coerce.number().int().min(1).max(500).default(500),
});

/** Each with a final slash. A search works without git, so its failure only makes the search wider. */
async function ignoredFolders(folder: string): Promise<Set<string>> {
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = Git.inert(folder, process.env, { timeoutMs: SEARCH_MS }).records(listing);
  return new Set(await ignored.catch(() => []));
}

/** The paths under `root`, the shallow ones first. It follows no link. */
async function* walk(root: string, isExcluded?: (path: string) => boolean): AsyncIterable<string> {
  const ignored = await ignoredFolders(root);
  const folders = [''];
  for (const folder of folders) {
    for await (const entry of await opendir(join(root, folder), { bufferSize: 128 }).catch(() => [])) {
      const path = folder + entry.name;
      if (isGitName(entry.name) || isExcluded?.(path)) continue;
      if (entry.isDirectory() && entry.name !== 'node_modules' && !ignored.has(`${path}/`)) folders.push(`${path}/`);
      yield path;
    }
  }
}

/** Finds files and folders by a part of their path. */
export async function searchFolder(workspace: Workspace, folder: Place, query: object): Promise<Reply> {
  const { q, include, exclude, limit } = Search.parse(query);
  const isIncluded = matcherOf(include) ?? (() => true);
  const deadline = Date.now() + SEARCH_MS;
  const paths: string[] = [];
  let truncated = false;
  for await (const path of walk(folder.real, matcherOf(exclude))) {
    if (path.toLowerCase().includes(q) && isIncluded(path)) paths.push(join(folder.path, path));
    truncated = Date.now() > deadline;
    if (truncated || paths.length > limit) break;
  }
  const data = await entriesOf(workspace, paths.slice(0, limit).sort());
  return { status: 200, body: { object: 'list', data, has_more: paths.length > limit, truncated } };
}
