import type { Env } from '../../base/environment.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { isWithin } from '../../base/paths.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import type { SessionRecord } from '../../bridge/records.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import type { Archived, ArchivePlan } from '../../wire/finish.ts';
import { listed } from '../../workspace/finish/checkout.ts';
import { isMerged } from '../../workspace/finish/merge-plan.ts';
import { Git } from '../../workspace/git.ts';
import { worktreesOf } from '../../workspace/worktrees/describe.ts';
import { markWorktree } from '../../workspace/worktrees/record.ts';
import { inspectRemoval, removeWorktree } from '../../workspace/worktrees/remove.ts';
import { notify, type Caller } from '../caller.ts';
import { withServer } from '../connect.ts';
import { takeStep } from '../life.ts';
import { knownServer } from '../server-choice.ts';
import { descendantsOf, folderOf, othersIn, placeOf } from './place.ts';

/** A yes to all losses, or to those with this digest. */
export interface Consent {
  force?: boolean;
  discard?: string;
}

async function inspect(bridge: Bridge, env: Env) {
  const { checkout, worktree, isMade } = (await placeOf(bridge, env)) ?? {};
  if (!checkout || !worktree || !isMade) return null;
  const { path, branch, base } = worktree;
  const removal = await inspectRemoval(path, () => Promise.resolve(othersIn(path, bridge, env)), env);
  const is_merged = branch !== null && base !== null && (await isMerged(checkout.git, { branch, base }));
  return { ...removal, branch, base, is_merged };
}
type Inspected = NonNullable<Awaited<ReturnType<typeof inspect>>>;

export const planArchive = async (bridge: Bridge, { env }: Caller): Promise<ArchivePlan> => ({
  worktree: await inspect(bridge, env),
});

async function inspectWith({ force, discard }: Consent, bridge: Bridge, env: Env): Promise<Inspected | null> {
  const found = await inspect(bridge, env);
  if (!found || found.used_by.length > 0 || found.losses.length === 0 || force || discard === found.digest)
    return found;
  const message = `Nothing was removed, because git could not bring back: ${listed(found.losses)}.`;
  const hint = discard === undefined ? 'Commit or move that, or give it up with --force.' : 'Look at the list again.';
  throw new Failure('uncommitted', message, hint);
}

/** Stops the session, and removes the worktree that was made for it. Its branch goes too if the base has all of it. */
export async function archiveSession(bridge: Bridge, consent: Consent, caller: Caller): Promise<Archived> {
  const { env } = caller;
  // A refusal should leave the session running, but only one that has stopped writes no more.
  await inspectWith(consent, bridge, env);
  const descendants = descendantsOf(bridge, env);
  for (const descendant of descendants) await takeStep(descendant, 'stop', { none() {} }, caller);
  async function putAway() {
    const found = await inspectWith(consent, bridge, env);
    const dropped = found && (await dropWorktree(found, [bridge, ...descendants], env));
    amend(bridge, { archived: true });
    return dropped;
  }
  const worktree = await takeStep<'stop', Archived['worktree']>(bridge, 'stop', { none: putAway }, caller);
  await tellServer(bridge, true, caller).catch((error: unknown) => {
    notify(caller, 'undelivered', `The server still lists it. ${asFailure(error).message} Archive it again later.`);
  });
  return { session_id: required(bridge.session).id, worktree };
}

async function dropWorktree(found: Inspected, family: Bridge[], env: Env): Promise<Archived['worktree']> {
  const { path, branch, base, used_by, digest, is_merged } = found;
  const repository = (await worktreesOf(path, env))[0]!.path;
  const mark = markWorktree(path);
  // It is noted first, and also if the worktree stays for now, so that no later start misses it.
  for (const member of family.filter((one) => isWithin(folderOf(one), path)))
    amend(member, { archived_worktree: { path, branch, base, repository, mark } });
  if (used_by.length > 0) return { path, branch, used_by, removed: false, branch_deleted: false };
  await removeWorktree({ path, discard: digest }, () => Promise.resolve([]), env);
  const deletion = is_merged && (await Git.asUser(repository, env).attempt(['branch', '-D', '--', branch!]));
  return { path, branch, used_by, removed: true, branch_deleted: deletion && deletion.exitCode === 0 };
}

/** Lists the session among the others again. Its worktree comes back with its next start. */
export async function unarchiveSession(bridge: Bridge, caller: Caller): Promise<void> {
  amend(bridge, { archived: undefined });
  await tellServer(bridge, false, caller);
}

const amend = (bridge: Bridge, change: Partial<SessionRecord>) =>
  bridge.session.write({ ...required(bridge.session), ...change });

async function tellServer(bridge: Bridge, archived: boolean, caller: Caller): Promise<void> {
  const session = required(bridge.session);
  await withServer(await knownServer(session, caller), caller, (client) =>
    new RemoteSession(client, session.id).update({ archived }),
  );
}
