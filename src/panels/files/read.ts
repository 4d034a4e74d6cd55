import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { getMimeType } from 'hono/utils/mime';
import type { Reply } from '../../wire/reply.ts';
import { notFound, tooLarge } from './refused.ts';
import { digestOf, type Versions } from './versions.ts';
import type { Place } from './workspace.ts';

/** To view whole, to diff and to save. */
export const MAX_FILE_BYTES = 5 * 2 ** 20;
export const MAX_DOWNLOAD_BYTES = 50 * 2 ** 20;

/** The flags hold against a link or FIFO that took the file's place after it was checked. */
export async function readStart({ real }: Place, limit: number): Promise<Buffer> {
  const file = await open(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    if (!(await file.stat()).isFile()) throw notFound();
    return await buffer(file.createReadStream({ end: limit - 1, autoClose: false }));
  } finally {
    await file.close();
  }
}

/** Undefined for what is not UTF-8 text. A byte order mark is left out. `isCut` allows half a character at the end. */
export function textOf(bytes: Uint8Array, isCut = false): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes, { stream: isCut });
  } catch {
    return undefined;
  }
}

export async function viewFile(file: Place, versions: Versions): Promise<Reply> {
  const bytes = await readStart(file, MAX_FILE_BYTES);
  const truncated = file.stats.size > MAX_FILE_BYTES;
  const text = textOf(bytes, truncated);
  const isWholeText = text !== undefined && !truncated;
  if (isWholeText) versions.shown(file.real, bytes);
  const type = getMimeType(file.path.toLowerCase())?.split(';')[0] ?? null;
  const body = {
    object: 'session.environment.filesystem.file_content',
    path: file.path,
    // By its name alone, TypeScript passes for video.
    content_type: text !== undefined && type?.startsWith('video/') ? 'text/plain' : type,
    bytes: file.stats.size,
    truncated,
    version: isWholeText ? digestOf(bytes) : undefined,
    encoding: text === undefined ? 'base64' : 'utf-8',
    content: text ?? bytes.toString('base64'),
  };
  return { status: 200, body };
}

export async function downloadFile(file: Place): Promise<Reply> {
  if (file.stats.size > MAX_DOWNLOAD_BYTES) throw tooLarge(MAX_DOWNLOAD_BYTES, 'downloaded');
  // Read ahead of the reply, so that a failure is an error and not a short file.
  const bytes = await readStart(file, MAX_DOWNLOAD_BYTES);
  const name = encodeURIComponent(basename(file.path)).replaceAll(/['()*]/g, (char) => `%${hexOf(char)}`);
  const headers: [string, string][] = [
    ['content-type', 'application/octet-stream'],
    ['content-length', String(bytes.length)],
    // Without it, Omnigent 0.19.1 on Starlette 1.11 fails for a browser that accepts gzip.
    ['content-encoding', 'identity'],
    ['content-disposition', `attachment; filename*=utf-8''${name}`],
    ['x-content-type-options', 'nosniff'],
    ['cache-control', 'no-store'],
  ];
  return { status: 200, download: { headers, chunks: slicesOf(bytes) } };
}

const hexOf = (char: string) => char.charCodeAt(0).toString(16);

const SLICE_BYTES = 256 * 1024;

async function* slicesOf(bytes: Buffer): AsyncIterable<Uint8Array> {
  for (let start = 0; start < bytes.length; start += SLICE_BYTES)
    yield await setImmediate(bytes.subarray(start, start + SLICE_BYTES));
}
