// The one record of what a session is. A resume, a wake, a fork, a side chat and a child all start from it.
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { stateRoot, type Env } from '../base/environment.ts';
import { JsonFile, makePrivateFolder } from '../base/files.ts';
import { Bridge, required } from '../bridge/bridge.ts';
import { loadState } from '../bridge/ledger.ts';
import { SessionRecord } from '../bridge/records.ts';
import { PolicyMode } from '../core/consent/decisions.ts';
import { isApprovalMode } from '../core/modes.ts';
import { isRefusal } from '../omnigent/http/client.ts';
import { forkSourceOf } from '../omnigent/sessions/identity.ts';
import { RemoteSession } from '../omnigent/sessions/remote.ts';
import { launchFiles } from '../qwen/launch-files.ts';
import { withMode, withModel } from '../qwen/launch/choices.ts';
import type { Snapshot } from '../wire/api.ts';
import { withoutSecrets } from './stored-secrets.ts';

const MAX_FORK_DEPTH = 10;

const Switched = z.object({ 'approval-mode': z.string() });

/** Its options name the mode and the model that are in force, and its workspace is the one that qwen is in. */
const Profile = SessionRecord.extend({ policy: PolicyMode });
export type Profile = z.infer<typeof Profile>;

/** What the session's latest launch began with, and every change that its journal has since. */
export function profileOf(bridge: Bridge, env: Env): Profile {
  const stored = required(bridge.session);
  const { policy, runner_id } = required(bridge.launch);
  const { state } = loadState(bridge);
  const {
    movedTo,
    approvalMode,
    chosenModel = state.model,
  } = state.runnerId === runner_id ? state : { chosenModel: null };
  const workspace = movedTo ?? stored.workspace;
  const { qwen_args: began, withheld_args } = withoutSecrets(stored);
  // A key at the terminal reaches the journal up to a second later, which can be after qwen's end.
  const mode = new JsonFile(launchFiles(bridge).standing, Switched).read()?.['approval-mode'] ?? approvalMode;
  const inMode = isApprovalMode(mode) ? withMode(began, mode) : began;
  const qwen_args = chosenModel ? withModel(inMode, chosenModel, { workspace, env }) : inMode;
  return { ...stored, workspace, qwen_args, withheld_args, policy };
}

/** It stands in for a bridge dir: that of a pruned session, or that of the deleted source of a fork that has not run. */
export const keptProfile = (id: string, env: Env) =>
  new JsonFile(join(stateRoot(env), 'profiles', `${id}.json`), Profile, { flush: true });

export function keepProfile(profile: Profile, id: string, env: Env): void {
  const file = keptProfile(id, env);
  makePrivateFolder(dirname(file.path));
  file.write(profile);
}

export function storedProfile(id: string, env: Env): Profile | undefined {
  const [bridge] = Bridge.list(env, id);
  return bridge ? profileOf(bridge, env) : keptProfile(id, env).read();
}

/** The session's own profile, or for a fork that of its nearest source. Its `id` says whose it is. */
export async function findProfile(remote: RemoteSession, snapshot: Snapshot, env: Env): Promise<Profile | undefined> {
  for await (const { id } of lineOf(remote, snapshot)) {
    const profile = storedProfile(id, env);
    if (profile) return profile;
  }
  return undefined;
}

/** The session, its source if it is a fork, and so on. Of a source that is deleted or hidden, only the id is known. */
export async function* lineOf(
  remote: RemoteSession,
  first: Snapshot,
): AsyncGenerator<Partial<Snapshot> & { id: string }> {
  let snapshot: Snapshot | undefined = first;
  for (let depth = 0; snapshot && depth <= MAX_FORK_DEPTH; depth++) {
    yield snapshot;
    const id = forkSourceOf(snapshot);
    if (!id) return;
    snapshot = await new RemoteSession(remote.client, id).snapshot().catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      return undefined;
    });
    if (!snapshot) yield { id };
  }
}
