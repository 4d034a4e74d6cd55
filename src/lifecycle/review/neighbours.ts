// The other sessions of this machine, which may work in the same folder, and whose snapshots share one limit.
import { existsSync } from 'node:fs';
import type { Env } from '../../base/environment.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { lookAt } from '../../workspace/snapshots/disk.ts';
import { trimStores } from '../../workspace/snapshots/store.ts';
import type { Records, WritingCall } from '../../workspace/turns/records.ts';
import { recordsOf } from './turns.ts';

/** A review of a stopped session leaves a scratch, which is of use while that review goes on. */
const SCRATCH_LASTS_MS = 10 * 60_000;

const lastCallOf = ({ calls }: Records) => lookAt(calls.path)?.mtimeMs ?? 0;
const othersOf = (own: Bridge, env: Env) => Bridge.list(env).filter(({ dir }) => dir !== own.dir);

/** Their writing calls that ran at `since` or later. */
export function callsOfOthers(own: Bridge, since: number, env: Env): WritingCall[] {
  return othersOf(own, env).flatMap((bridge) => {
    const records = recordsOf(bridge, env);
    const isWorking = existsSync(records.stretch.path) && bridge.daemon.isAlive();
    if (!isWorking && lastCallOf(records) < since) return [];
    const end = isWorking ? Infinity : lastCallOf(records);
    const calls = records.calls.read()?.calls ?? [];
    return calls
      .map((call) => ({ ...call, to: call.lingers ? end : (call.to ?? end) }))
      .filter(({ to }) => to >= since);
  });
}

/** The absolute paths that their turns have changed since then. */
export function pathsOfOthers(own: Bridge, since: number, env: Env): Set<string> {
  const recent = othersOf(own, env)
    .map((bridge) => recordsOf(bridge, env))
    .filter((records) => lastCallOf(records) >= since);
  const turns = recent
    .flatMap((records) => records.turns())
    .filter(({ at, state }) => at >= since && state === 'applied');
  return new Set(turns.flatMap(({ changes }) => changes.map(({ path }) => path)));
}

export async function trimAllStores(env: Env): Promise<void> {
  const all = Bridge.list(env).map((bridge) => ({ bridge, records: recordsOf(bridge, env) }));
  trimStores(all.map(({ records }) => records.store));
  for (const { bridge, records } of all) {
    const { store, stretch } = records;
    const { mtimeMs = Infinity } = lookAt(store.scratch) ?? {};
    const isOld = mtimeMs < Date.now() - SCRATCH_LASTS_MS;
    if (isOld && !bridge.daemon.isAlive() && !existsSync(stretch.path)) await store.dropScratch();
  }
}
