// Commit, push and merge for a session, whether it runs or not.
import type { Env } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { Committed, Finishing, Merged, MergePlan, Pushed } from '../../wire/finish.ts';
import { commit } from '../../workspace/finish/commit.ts';
import { countUnmerged, planMerge } from '../../workspace/finish/merge-plan.ts';
import { merge, type MergeOptions } from '../../workspace/finish/merge.ts';
import { push, remoteOf } from '../../workspace/finish/push.ts';
import type { Caller } from '../caller.ts';
import { settledRecords } from '../review/turns.ts';
import { proposeMessage, titleLineOf } from './message.ts';
import { ownership } from './ownership.ts';
import { placeOf, requirePlace, requireRest, type Place } from './place.ts';

const MAX_MESSAGE_CHARS = 30_000;

async function messageFor(bridge: Bridge, { checkout }: Place): Promise<string> {
  return proposeMessage(bridge, Number(await checkout.git.find(['log', '-1', '--no-show-signature', '--format=%ct'])));
}

export async function describeFinishing(bridge: Bridge, caller: Caller): Promise<Finishing> {
  const place = await placeOf(bridge, caller.env);
  if (!place) return { checkout: null };
  const { checkout, worktree } = place;
  const [branch, changes] = await Promise.all([checkout.branch(), checkout.changes()]);
  const base = (branch && worktree?.base !== branch && worktree?.base) || null;
  const isOwn = changes.length > 0 ? await ownership(bridge, place, caller) : () => false;
  return {
    checkout: {
      branch,
      base,
      unmerged: branch && base ? await countUnmerged(checkout.git, { branch, base }) : 0,
      remote: (branch && (await remoteOf(checkout, branch))) ?? null,
      files: changes.map(({ path, status }) => ({ path, status, is_own: isOwn(path) })),
      message: changes.length > 0 ? await messageFor(bridge, place) : '',
    },
  };
}

/** Without `paths` it commits the session's own files, and without `message` under the proposed one. */
export async function commitWork(
  bridge: Bridge,
  { message, paths }: { message?: string; paths?: string[] },
  caller: Caller,
): Promise<Committed> {
  if (message !== undefined && (!message.trim() || message.includes('\0') || message.length > MAX_MESSAGE_CHARS))
    throw new Failure('usage', `A commit needs a message of 1 to ${MAX_MESSAGE_CHARS} characters.`, 'Write another.');
  const place = await requirePlace(bridge, caller.env);
  requireRest(bridge);
  // What a hook changes is no part of the last turn.
  await settledRecords(bridge, caller);
  const named = paths && new Set(paths);
  const isWanted = named ? (path: string) => named.has(path) : await ownership(bridge, place, caller);
  return commit(place.checkout, message ?? (await messageFor(bridge, place)), isWanted);
}

export async function pushWork(bridge: Bridge, { env }: Caller): Promise<Pushed> {
  return push((await requirePlace(bridge, env)).checkout);
}

async function requireBranches(bridge: Bridge, env: Env) {
  const { checkout, worktree } = await requirePlace(bridge, env);
  if (!worktree) throw new Failure('no_worktree', 'The session has no worktree.', 'Commit its work where it is.');
  const { branch, base } = worktree;
  if (branch && base && branch !== base) return [checkout, { branch, base }] as const;
  if (checkout.operation) throw checkout.halfway();
  if (branch) throw new Failure('git_failed', `It is not known where ${branch} came from.`, 'Merge with git itself.');
  throw new Failure('git_failed', `${checkout.path} is on no branch.`, 'Make one there with `git switch -c NAME`.');
}

export async function planMergeOf(bridge: Bridge, { env }: Caller): Promise<MergePlan> {
  return planMerge(...(await requireBranches(bridge, env)));
}

export async function mergeWork(
  bridge: Bridge,
  { squash, ...options }: Omit<MergeOptions, 'squashAs'> & { squash?: boolean },
  { env }: Caller,
): Promise<Merged> {
  const [checkout, branches] = await requireBranches(bridge, env);
  requireRest(bridge);
  return merge(checkout, branches, { ...options, squashAs: squash ? titleLineOf(bridge) : undefined });
}
