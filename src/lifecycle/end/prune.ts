import { basename } from 'node:path';
import { Bridge } from '../../bridge/bridge.ts';
import type { Caller } from '../caller.ts';
import { takeStep } from '../life.ts';
import { keepProfile, profileOf } from '../profile.ts';
import { absenceOnServer, isDelivered, wasDeleted } from './delivery.ts';
import { erase } from './remove.ts';

/** Lists of session ids. */
export interface Pruned {
  removed: string[];
  /** Ended, but kept because the server lacks some of them. */
  undelivered: string[];
}

/** The built-in server is asked, because it may have lost its database. If it does not answer, the session is kept. */
async function isDispensable(bridge: Bridge, caller: Caller): Promise<boolean> {
  if (!bridge.session.read()?.built_in) return isDelivered(bridge);
  const absence = await absenceOnServer(bridge, caller).catch(() => 'unknown');
  return absence ? absence === 'deleted' : isDelivered(bridge);
}

/**
 * Removes the folders of those sessions that are ended and fully delivered. The server's transcript, qwen's
 * recording and the profile stay, so such a session still resumes by its id. With `force`, what is undelivered is given up.
 */
export async function pruneSessions(
  { dryRun, force, only }: { dryRun?: boolean; force?: boolean; only?: Bridge },
  caller: Caller,
): Promise<Pruned> {
  const pruned: Pruned = { removed: [], undelivered: [] };
  for (const bridge of only ? [only] : Bridge.list(caller.env)) {
    caller.signal?.throwIfAborted();
    const id = basename(bridge.dir);
    const prune = async () => {
      if (!force && !(await isDispensable(bridge, caller))) return void pruned.undelivered.push(id);
      pruned.removed.push(id);
      if (dryRun) return;
      if (bridge.session.read() && !wasDeleted(bridge)) keepProfile(profileOf(bridge, caller.env), id, caller.env);
      await erase(bridge, caller);
    };
    await takeStep(bridge, 'prune', { erase: prune, none() {} }, caller);
  }
  return pruned;
}
