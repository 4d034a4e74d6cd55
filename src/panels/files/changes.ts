// Omnigent's Changes panel, which shows the session's work together with what was uncommitted before it.
import { basename } from 'node:path';
import { listReply, type Reply } from '../../wire/reply.ts';
import type { FileChange } from '../../wire/review.ts';
import { MAX_FILE_BYTES, readStart, textOf } from './read.ts';
import { ifMissing, notFound, Refused, tooLarge } from './refused.ts';
import type { FileSession } from './session.ts';
import { entryOf, type Workspace } from './workspace.ts';

export const MAX_CHANGES = 2000;

/** The panel knows no renames. */
function withoutRenames(files: FileChange[]): FileChange[] {
  return files.flatMap(({ old_path, ...file }) =>
    old_path === undefined
      ? file
      : [
          { ...file, path: old_path, after: null, added: 0 },
          { ...file, before: null, removed: 0 },
        ],
  );
}

export async function listChanges({ work }: FileSession, workspace: Workspace): Promise<Reply> {
  const all = withoutRenames(await work.files());
  const entries = all.slice(0, MAX_CHANGES).map(async ({ path, before, after, added, removed }) => {
    const file = after && (await workspace.findUnfollowed(path).catch(() => undefined));
    const entry = file ? entryOf(file) : { path, name: basename(path), bytes: null, modified_at: null };
    const status = !after ? 'deleted' : before ? 'modified' : 'created';
    return { ...entry, status, lines_added: added, lines_removed: removed };
  });
  return listReply(await Promise.all(entries), all.length > MAX_CHANGES);
}

/** Both whole texts; the page works out the difference. A link's text is its target's name, as in git. */
export async function diffFile({ work }: FileSession, workspace: Workspace, path: string): Promise<Reply> {
  workspace.absolute(path);
  const change = withoutRenames(await work.files()).find((file) => file.path === path);
  const versions = change ? await work.contentsOf([change.before, change.after]) : await unchanged(workspace, path);
  if (versions.some((bytes) => bytes && bytes.length > MAX_FILE_BYTES)) throw tooLarge(MAX_FILE_BYTES, 'compared');
  const [before, after] = versions.map((bytes) => bytes && textOf(bytes));
  if (before === undefined || after === undefined)
    throw new Refused(415, 'binary_file', 'Only UTF-8 text can be compared. Download the file instead.');
  return { status: 200, body: { object: 'session.environment.filesystem.file_diff', path, before, after } };
}

async function unchanged(workspace: Workspace, path: string): Promise<Buffer[]> {
  const file = await workspace.find(path).catch(ifMissing);
  if (!file?.stats.isFile()) throw notFound();
  const bytes = await readStart(file, MAX_FILE_BYTES + 1);
  return [bytes, bytes];
}
