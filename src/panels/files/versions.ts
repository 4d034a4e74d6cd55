import { createHash, randomBytes } from 'node:crypto';
import { join, parse } from 'node:path';
import * as z from 'zod';
import { JsonFile, makePrivateFolder } from '../../base/files.ts';
import { distance, pairCounts, wordCounts } from './words.ts';

const MAX_STARTS = 4;

const Shown = z.object({
  digest: z.string(),
  words: z.array(z.number()),
  /** The words of the version before, which a page may still hold. */
  earlier: z.array(z.number()).optional(),
  /** The line pairs of the latest versions that were read. Each page's text began as one of them. */
  starts: z.array(z.array(z.number())).default([]),
  /** The name of the file that takes the saves that were refused since. */
  copy: z.string().optional(),
});

/**
 * A save would undo a change on disk. An `unseen` one was never sent to a page, so the save is stale for certain.
 * One that was `seen` may have come from another page or reached only that, or be undone on purpose, with the page's "Keep mine".
 */
export interface Conflict {
  change: 'unseen' | 'seen';
  /** A name for the text that does not get the file's. */
  copy: string;
  isRepeat: boolean;
}

export const digestOf = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

function newCopyOf(path: string): string {
  const { name, ext } = parse(path);
  return `${[...name].slice(0, 50).join('')}.conflict-${randomBytes(3).toString('hex')}${ext}`;
}

/** Whether the save has none of the edits that led from a start to the file on disk, and has one in another place. */
function isParallel(starts: number[][], onDisk: Buffer, toSave: Buffer): boolean {
  const [saved, coming] = [pairCounts(onDisk.toString()), pairCounts(toSave.toString())];
  const isUndo = starts.some((start) => distance(start, coming) === 0);
  const lacksAllEditsOf = (start: number[]) => {
    const broken = [...start.keys()].filter((bucket) => saved[bucket]! < start[bucket]!);
    return broken.length > 0 && broken.every((bucket) => coming[bucket]! >= start[bucket]!);
  };
  return !isUndo && starts.some(lacksAllEditsOf);
}

/** Remembers what the pages were shown of each file, since a save from Omnigent's does not say which version it began from. */
export class Versions {
  constructor(private readonly folder: string) {}

  shown(path: string, bytes: Buffer): void {
    const last = this.fileFor(path).read();
    const pairs = pairCounts(bytes.toString());
    const others = last?.starts.filter((start) => distance(start, pairs) > 0) ?? [];
    const starts = [...others, pairs].slice(-MAX_STARTS);
    if (last?.digest === digestOf(bytes)) this.fileFor(path).write({ ...last, starts });
    else this.keep(path, bytes, starts, last?.words);
  }

  saved(path: string, bytes: Buffer): void {
    this.keep(path, bytes, this.fileFor(path).read()?.starts ?? []);
  }

  /** There is none for a file that was never shown: a script may write without reading. */
  conflictOf(path: string, onDisk: Buffer, toSave: Buffer): Conflict | undefined {
    const last = this.fileFor(path).read();
    if (!last || onDisk.equals(toSave)) return undefined;
    if (last.digest !== digestOf(onDisk)) {
      const copy = last.copy ?? newCopyOf(path);
      this.fileFor(path).write({ ...last, copy });
      return { change: 'unseen', copy, isRepeat: copy === last.copy };
    }
    const words = wordCounts(toSave.toString());
    const isStale =
      (last.earlier && distance(words, last.earlier) <= distance(words, last.words)) ||
      isParallel(last.starts, onDisk, toSave);
    return isStale ? { change: 'seen', copy: newCopyOf(path), isRepeat: false } : undefined;
  }

  private keep(path: string, bytes: Buffer, starts: number[][], earlier?: number[]): void {
    makePrivateFolder(this.folder);
    this.fileFor(path).write({ digest: digestOf(bytes), words: wordCounts(bytes.toString()), earlier, starts });
  }

  private fileFor(path: string) {
    return new JsonFile(join(this.folder, `${digestOf(path)}.json`), Shown);
  }
}
