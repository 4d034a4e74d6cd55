import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../../bridge/bridge.ts';
import type { Caller } from '../caller.ts';
import { pathsOf, settledRecords } from '../review/turns.ts';
import { othersIn, type Place } from './place.ts';

/**
 * Tells which uncommitted files are the session's. In a worktree of its own, all are. Elsewhere they are those that its
 * turns changed, unless that change was committed and the file has been changed again since.
 */
export async function ownership(bridge: Bridge, { checkout, isMade }: Place, caller: Caller) {
  if (isMade && othersIn(checkout.path, bridge, caller.env).length === 0) return () => true;
  const turns = (await settledRecords(bridge, caller)).turns();
  turns.sort((a, b) => (a.restoredAt ?? a.at) - (b.restoredAt ?? b.at));
  const paths = new Map(turns.map((turn) => [turn, new Set(pathsOf(turn))]));
  const own = new Set<string>();
  for (const { path } of await checkout.changes()) {
    const file = join(checkout.path, path);
    const ofFile = turns.filter((turn) => paths.get(turn)!.has(file));
    const latest = ofFile.at(-1);
    if (!latest) continue;
    const time = latest.restoredAt ?? latest.at;
    const committedAt = async () =>
      Number((await checkout.git.find(['log', '-1', '--no-show-signature', '--format=%ct', '--', path])) ?? 0);
    // An undo is the session's change only if what it took back was committed.
    const isUndone = ofFile.every(({ state }) => state !== 'applied');
    if (isUndone && (await committedAt()) < Math.floor(ofFile[0]!.from / 1000)) continue;
    if (changedAt(file) <= time || (await committedAt()) < Math.floor(time / 1000)) own.add(path);
  }
  return (path: string) => own.has(path);
}

/** For a file that is gone, this is when the nearest folder above it last gained or lost one. */
function changedAt(path: string): number {
  try {
    return Math.floor(lstatSync(path).ctimeMs);
  } catch {
    return changedAt(join(path, '..'));
  }
}
