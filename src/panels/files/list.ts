import { opendir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { Reply } from '../../wire/reply.ts';
import { entriesOf, type Place, type Workspace } from './workspace.ts';

const MAX_FOLDER_ENTRIES = 50_000;

const Page = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(1000),
  order: z.enum(['asc', 'desc']).default('asc'),
  after: z.string().optional(),
});

/** One page of a folder, by name. */
export async function listFolder(workspace: Workspace, folder: Place, query: object): Promise<Reply> {
  const { limit, order, after } = Page.parse(query);
  const names: string[] = [];
  for await (const { name } of await opendir(folder.real, { bufferSize: 512 })) {
    if (names.push(name) === MAX_FOLDER_ENTRIES) break;
  }
  names.sort();
  if (order === 'desc') names.reverse();
  const last = after && basename(after);
  const rest = last ? names.filter((name) => (order === 'asc' ? name > last : name < last)) : names;
  const paths = rest.slice(0, limit).map((name) => join(folder.path, name));
  const page = { first_id: paths[0] ?? null, last_id: paths.at(-1) ?? null, has_more: rest.length > limit };
  return { status: 200, body: { object: 'list', data: await entriesOf(workspace, paths), ...page } };
}
