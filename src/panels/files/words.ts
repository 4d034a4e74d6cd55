import { crc32 } from 'node:zlib';

const BUCKETS = 1024;

function bucketCounts(parts: Iterable<string>): number[] {
  const counts = new Array<number>(BUCKETS).fill(0);
  for (const part of parts) {
    const bucket = crc32(part) % BUCKETS;
    counts[bucket] = (counts[bucket] ?? 0) + 1;
  }
  return counts;
}

/** How often a text's words fall into each bucket. It tells how alike two texts are, and keeps neither. */
export const wordCounts = (text: string) => bucketCounts(text.match(/\w+|\S/gu) ?? []);

/** The same for each two lines that follow one another. Any edit breaks the pairs at its place, and no others. */
export function pairCounts(text: string): number[] {
  const lines = [...text.trimEnd().split(/\r?\n/), '\0'];
  return bucketCounts(lines.map((line, index) => `${lines[index - 1] ?? '\0'}\n${line}`));
}

/** About how many words one text has and the other lacks. */
export const distance = (a: number[], b: number[]) =>
  a.reduce((sum, count, bucket) => sum + Math.abs(count - (b[bucket] ?? 0)), 0);
