// Two snapshots show all that changed between them. This tells the turn's own changes from other people's.
import { basename, dirname } from 'node:path';
import { lookAt } from '../snapshots/disk.ts';
import { isPartOf } from '../snapshots/list.ts';
import type { WritingCall } from './records.ts';

/** The kernel's clock for files runs behind by up to a tick. */
export const SLACK_MS = 20;

export type Author = 'own' | 'shared' | 'other';

export interface Company {
  /** When the stretch began. */
  since: number;
  own: WritingCall[];
  /** Those of other sessions. */
  others: WritingCall[];
}

export interface Span {
  from: number;
  to: number;
}

/** When a path last changed. A file that is gone, or was moved with its folder, has no time of its own. */
export function changeTimeOf(path: string, since: number): Span {
  const at = lookAt(path)?.ctimeMs;
  // Some file systems count in whole seconds.
  if (at !== undefined && at >= since - SLACK_MS && at % 1000 !== 0) return { from: at, to: at };
  const isGoneAlone = at === undefined && lookAt(dirname(path));
  return { from: since, to: isGoneAlone ? isGoneAlone.ctimeMs + (isGoneAlone.ctimeMs % 1000 ? 0 : 2000) : Infinity };
}

export function couldHaveChanged(call: WritingCall, path: string, { from, to }: Span): boolean {
  const reaches = call.file === undefined ? call.folders.some((folder) => isPartOf(path, folder)) : call.file === path;
  return reaches && call.from - SLACK_MS <= to && (call.to ?? Infinity) + SLACK_MS >= from;
}

export function authorOf(path: string, { since, own, others }: Company): Author {
  const time = changeTimeOf(path, since);
  const wasEditedBy = (calls: WritingCall[]) =>
    calls.some((call) => call.file && couldHaveChanged(call, path, { from: since, to: Infinity }));
  const suspects = (calls: WritingCall[]) => calls.filter((call) => couldHaveChanged(call, path, time));
  const [ours, theirs] = [suspects(own), suspects(others)];
  const names = (calls: WritingCall[]) => calls.some(({ file, words }) => file ?? words.includes(basename(path)));
  if (wasEditedBy(own)) return wasEditedBy(others) || names(theirs) || ours.length === 0 ? 'shared' : 'own';
  const isTheirs = wasEditedBy(others) || names(theirs);
  if (ours.length === 0) {
    // A file's time is only that of its last change, which may have followed the turn's own.
    const bornAt = lookAt(path)?.birthtimeMs ?? 0;
    const earlier = own.filter((call) => couldHaveChanged(call, path, { from: since, to: time.to }));
    const hasMadeIt = !isTheirs && earlier.some((call) => couldHaveChanged(call, path, { from: bornAt, to: bornAt }));
    return hasMadeIt || names(earlier) ? 'shared' : 'other';
  }
  if (names(ours)) return isTheirs ? 'shared' : 'own';
  return isTheirs ? 'other' : theirs.length > 0 ? 'shared' : 'own';
}
