import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { archiveSession, planArchive, unarchiveSession } from '../../lifecycle/finish/archive.ts';
import { commitWork, describeFinishing, mergeWork, planMergeOf, pushWork } from '../../lifecycle/finish/finish.ts';
import { MergePlan } from '../../wire/finish.ts';
import type { WorkActions } from './action.ts';

/** The server waits 150 s, and would then say that the host is gone. */
const REPLY_WITHIN_MS = 140_000;

const Commit = z.object({ message: z.string(), paths: z.array(z.string()) }).partial();
const Merge = z.object({ squash: z.boolean(), leave_uncommitted: z.boolean() }).partial();
const Archive = z.object({ discard: z.string().default('') });

/** Slow hooks are left to run to their end. */
function inTime<T>(work: Promise<T>): Promise<T> {
  const slow = new Failure(
    'timeout',
    'git is still at it, perhaps in a slow hook.',
    'It goes on, so look again later.',
  );
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, REPLY_WITHIN_MS, slow);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export const FINISH_ACTIONS: WorkActions = {
  finish: (_, bridge, caller) => describeFinishing(bridge, caller),
  commit: (body, bridge, caller) => inTime(commitWork(bridge, Commit.parse(body), caller)),
  push: (_, bridge, caller) => inTime(pushWork(bridge, caller)),
  merge_plan: async (_, bridge, caller) => MergePlan.parse(await planMergeOf(bridge, caller)),
  merge(body, bridge, caller) {
    const { squash, leave_uncommitted: leavesUncommitted } = Merge.parse(body);
    const conflictHint = () => 'Ask qwen to resolve that.';
    return inTime(mergeWork(bridge, { squash, leavesUncommitted, conflictHint }, caller));
  },
  archive_plan: (_, bridge, caller) => planArchive(bridge, caller),
  archive: (body, bridge, caller) => inTime(archiveSession(bridge, Archive.parse(body), caller)),
  unarchive: (_, bridge, caller) => unarchiveSession(bridge, caller).then(() => ({})),
};
