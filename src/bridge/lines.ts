import { closeSync, openSync, readSync } from 'node:fs';
import { sizeOf } from '../base/files.ts';

export const MAX_LINE_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;
const LF = 0x0a;

export interface Line {
  /** Undefined for a line that is over the limit. */
  text: string | undefined;
  /** The offset to go on from. */
  end: number;
}

/** The complete lines of a growing file from `offset` on, split on LF alone. A missing file has none. */
export function* readLines(path: string, offset: number, maxLineBytes = MAX_LINE_BYTES): Generator<Line, void> {
  if (sizeOf(path) <= offset) return;
  const file = openSync(path, 'r');
  try {
    let pieces: Buffer[] = [];
    let lineStart = offset;
    for (let position = offset; ;) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return;
      let from = 0;
      for (let feed = chunk.indexOf(LF); feed >= 0; feed = chunk.indexOf(LF, from)) {
        const end = position + feed + 1;
        const fits = end - 1 - lineStart <= maxLineBytes;
        yield { text: fits ? Buffer.concat([...pieces, chunk.subarray(from, feed)]).toString() : undefined, end };
        pieces = [];
        from = feed + 1;
        lineStart = end;
      }
      position += chunk.length;
      if (position - lineStart > maxLineBytes) pieces = [];
      else pieces.push(chunk.subarray(from));
    }
  } finally {
    closeSync(file);
  }
}
