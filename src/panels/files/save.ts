import { randomUUID } from 'node:crypto';
import { constants, existsSync, type Stats } from 'node:fs';
import { access, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { diffArrays } from 'diff';
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import type { Reply } from '../../wire/reply.ts';
import { MAX_FILE_BYTES, readStart } from './read.ts';
import { Refused, tooLarge } from './refused.ts';
import type { FileSession } from './session.ts';
import { digestOf, Versions, type Conflict } from './versions.ts';
import { entryOf, type Workspace } from './workspace.ts';

const MARK = '\uFEFF';
const MAX_DIFF_MS = 2000;
/** `version` is that of the read from which the text began, or empty for a file that is not there. */
const Save = z.object({ content: z.string(), encoding: z.literal('utf-8').optional(), version: z.string().optional() });

export async function saveFile(session: FileSession, workspace: Workspace, path: string, body: string): Promise<Reply> {
  const { content, version } = parseJson(Save, body) ?? {};
  if (content === undefined) throw new Refused(400, 'invalid_input', 'Send {"content": text, "encoding": "utf-8"}.');
  const { real, stats } = await workspace.destination(path);
  if (stats?.isDirectory()) throw new Refused(400, 'invalid_path', 'This is a folder. Name a file.');
  const old = stats && (await readStart({ path, real, stats }, MAX_FILE_BYTES));
  const text = old && version ? withEndsOf(old.toString(), content) : content;
  const bytes = Buffer.from(old ? inStyleOf(old.toString(), text) : text);
  // The page has only the start of a larger file, so saving that would lose the rest.
  if (Math.max(bytes.length, stats?.size ?? 0) > MAX_FILE_BYTES) throw tooLarge(MAX_FILE_BYTES, 'saved');
  if (isInGitFolder(real)) throw new Refused(403, 'git_folder', "This file is git's own. Use git in the terminal.");
  // A save that is sent again, after its reply was lost, finds its own text.
  if (version !== undefined && version !== (old ? digestOf(old) : '') && !old?.equals(bytes))
    throw new Refused(409, 'stale', 'The file has changed since you opened it, so your text was not saved.');
  // A rename would replace a read-only file too.
  if (stats) await access(real, constants.W_OK);
  else await mkdir(dirname(real), { recursive: true });
  const versions = new Versions(session.shownDir);
  const conflict = old && version === undefined && versions.conflictOf(real, old, bytes);
  if (conflict) {
    await replace(join(dirname(real), conflict.copy), conflict.change === 'unseen' ? bytes : old, stats);
    const notice = noticeOf(relative(workspace.root, real), conflict);
    if (!conflict.isRepeat) session.notify({ code: 'save_conflict', ...notice });
    if (conflict.change === 'unseen') throw new Refused(409, 'conflict', `${notice.title}. ${notice.text}`);
  }
  await replace(real, bytes, stats);
  versions.saved(real, bytes);
  const result = { operation: stats ? 'modified' : 'created', created: !stats, bytes_written: bytes.length };
  const entry = entryOf(await workspace.find(path));
  const object = 'session.environment.filesystem.write_result';
  return { status: 200, body: { object, path, ...result, version: digestOf(bytes), entry } };
}

function noticeOf(path: string, { change, copy }: Conflict) {
  const kept = join(dirname(path), copy);
  return change === 'unseen'
    ? {
        title: `${path} changed on disk, so your text was saved as ${kept}`,
        text: 'Reload the page to see the file as it is now, carry your edit over, and delete the copy.',
      }
    : {
        title: `A save replaced a newer ${path}, which is kept as ${kept}`,
        text: 'The saved text seems to lack the latest change on disk. Compare the two, and delete the copy.',
      };
}

/** The page's editors drop a byte order mark, and the one for Markdown drops carriage returns. A file keeps both. */
function inStyleOf(old: string, content: string): string {
  const isAllCrlf = old.includes('\r\n') && !/(?<!\r)\n/.test(old);
  const text = isAllCrlf ? content.replaceAll(/\r?\n/g, '\r\n') : content;
  return old.startsWith(MARK) && !text.startsWith(MARK) ? MARK + text : text;
}

/** A browser's text field ends every line alike. In a file with mixed ends, each line that is kept gets its own back. */
function withEndsOf(old: string, content: string): string {
  if (!old.includes('\r') || content.includes('\r')) return content;
  const linesOf = (text: string) => text.replace(/^\uFEFF/, '').split(/(?<=\n|\r(?!\n))/);
  const own = linesOf(old);
  const typed = own.map((line) => line.replace(/\r\n?$/, '\n'));
  let at = 0;
  const restored = diffArrays(typed, linesOf(content), { timeout: MAX_DIFF_MS })?.flatMap((part) => {
    if (part.added) return part.value;
    at += part.count;
    return part.removed ? [] : own.slice(at - part.count, at);
  });
  return restored?.join('') ?? content;
}

/** A bare repository, or the folder that a `.git` file or link names, can have any name. */
function isInGitFolder(path: string): boolean {
  const folder = dirname(path);
  if (folder === path) return false;
  return ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name))) || isInGitFolder(folder);
}

async function replace(path: string, bytes: Buffer, old: Stats | undefined): Promise<void> {
  const draft = join(dirname(path), `.omni-qwen-${randomUUID()}.tmp`);
  const file = await open(draft, 'wx', old ? 0o600 : 0o666);
  try {
    await file.writeFile(bytes);
    if (old) {
      // Only root can give a file away.
      await file.chown(old.uid, old.gid).catch(() => file.chown(-1, old.gid).catch(() => {}));
      await file.chmod(old.mode);
    }
    await file.sync();
    await rename(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}
