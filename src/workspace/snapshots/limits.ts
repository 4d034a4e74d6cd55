// What snapshots may cost, and what is left out for that or another reason.
import { dirname } from 'node:path';
import * as z from 'zod';

const MIB = 2 ** 20;

/** A snapshot copies only what the repository's own objects lack, and `copied` counts only that. */
export const LIMITS = {
  fileBytes: 10 * MIB,
  copiedBytes: 100 * MIB,
  copiedFiles: 10_000,
  scratchBytes: 400 * MIB,
  storeBytes: 2048 * MIB,
};

export const Reason = z.enum(['large', 'crowded', 'ignored', 'unreadable', 'outside', 'lost', 'other', 'unrecorded']);
export type Reason = z.infer<typeof Reason>;

export const REASON_WORDS: Record<Reason, string> = {
  large: `It has over ${LIMITS.fileBytes / MIB} MiB.`,
  crowded: `Its new files would take a snapshot past ${LIMITS.copiedFiles.toLocaleString('en')} files or ${LIMITS.copiedBytes / MIB} MiB.`,
  ignored: 'git ignores it, or did so before.',
  unreadable: 'It cannot be read, or its name is not UTF-8.',
  outside: "It is outside the session's folder.",
  lost: 'Its earlier content was in a repository that no longer has it.',
  other: 'Somebody else changed it while the turn ran.',
  unrecorded: 'There is no snapshot from before it changed.',
};

/** The folders above a relative path, the nearest first, each with a final slash. */
export function* foldersOf(path: string): Generator<string> {
  for (let folder = dirname(path); folder !== '.' && folder !== '/'; folder = dirname(folder)) yield `${folder}/`;
}

export const totalOf = (weights: Map<string, number>) => [...weights.values()].reduce((sum, weight) => sum + weight, 0);

/** The deepest folder that has most of the weight, such as an unignored node_modules. Failing that, the heaviest. */
function heaviestFolder(weights: Map<string, number>, total: number): string {
  const byFolder = new Map<string, number>();
  for (const [path, weight] of weights)
    for (const folder of foldersOf(path)) byFolder.set(folder, (byFolder.get(folder) ?? 0) + weight);
  const ranked = [...byFolder].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.length - b.length);
  return (ranked.findLast(([, weight]) => weight > total / 2) ?? ranked[0])?.[0] ?? '';
}

/** Takes whole folders out of `weights` until the rest is within `limit`, and returns them. The top one is ''. */
export function shedFolders(weights: Map<string, number>, limit: number): string[] {
  const shed: string[] = [];
  for (;;) {
    const total = totalOf(weights);
    if (total <= Math.max(limit, 0)) return shed;
    // Many folders of one size would take a round each.
    const folder = shed.length < 20 ? heaviestFolder(weights, total) : '';
    shed.push(folder);
    for (const path of weights.keys()) if (path.startsWith(folder)) weights.delete(path);
  }
}
