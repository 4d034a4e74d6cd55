import { existsSync } from 'node:fs';
import { makePrivateFolder } from '../../base/files.ts';
import { Bridge, required } from '../../bridge/bridge.ts';
import type { ServerChoice } from '../../bridge/records.ts';
import { forkIfForeign } from '../../omnigent/sessions/forks.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { SessionId } from '../../wire/api.ts';
import { notify, type Caller } from '../caller.ts';
import { withServer } from '../connect.ts';
import { takeStep } from '../life.ts';
import { findLocal, noSuchSession, type Reference } from '../lookup.ts';
import { checkRules } from '../rules.ts';
import { chooseServer, knownServer } from '../server-choice.ts';
import { entered } from '../start/guest.ts';
import { requirePrograms } from '../start/programs.ts';
import { checkRequest, type Launched, type LaunchRequest } from '../start/request.ts';
import { undoIfAborted } from '../start/undo.ts';
import { rejoin } from './rejoin.ts';
import { relaunch } from './relaunch.ts';
import { snapshotOf } from './standing.ts';

/**
 * Rejoins a session that runs here, or relaunches one that has ended, here or anywhere else, with its history.
 * Follow it with `awaitReady`, unless a terminal is attached at once.
 */
export async function resumeSession(reference: Reference, request: LaunchRequest, caller: Caller): Promise<Launched> {
  checkRequest(request);
  const local = findLocal(reference, caller);
  const stored = local && required(local.session);
  const named = stored?.id ?? SessionId.safeParse(reference.id).data;
  if (!named) throw noSuchSession(reference.id);
  // None of this is needed to join a session that runs.
  let prepared: ReturnType<typeof prepare> | undefined;
  const preparation = () => (prepared ??= prepare(stored ?? reference, request, caller));
  const id = stored ? named : await adopt(named, (await preparation()).choice, caller);
  const bridge = Bridge.of(id, caller.env);

  async function launch(): Promise<Launched> {
    const { qwen, choice } = await preparation();
    // Asked under the lock, since a deletion may have come first. A folder with no launch.json may still have a journal.
    const isNew = !existsSync(bridge.dir);
    makePrivateFolder(bridge.dir);
    await withServer(choice, caller, (client) =>
      relaunch(bridge, { remote: new RemoteSession(client, id), choice, qwen, request }, caller),
    ).catch((error: unknown) => {
      if (isNew && !bridge.launch.read()) bridge.remove();
      throw error;
    });
    return entered(bridge, 'relaunched', request, caller);
  }
  const join = () => rejoin(bridge, request, caller).then(() => entered(bridge, 'rejoined', request, caller));
  return undoIfAborted(await takeStep(bridge, 'start', { launch, join }, caller), caller);
}

async function prepare(known: Partial<ServerChoice>, request: LaunchRequest, caller: Caller) {
  const qwen = await requirePrograms(caller);
  const choice = await serverOf(known, request, caller);
  if (choice.built_in) await checkRules(caller);
  return { qwen, choice };
}

/** The server in the request, or else the one that the session is known to be on, or else the caller's default. */
export function serverOf(known: Partial<ServerChoice>, request: LaunchRequest, caller: Caller): Promise<ServerChoice> {
  return request.server === undefined && known.server !== undefined
    ? knownServer({ ...known, server: known.server }, caller)
    : chooseServer(request.server, caller);
}

/** The id of the session to go on with, for one that this machine has not run. */
function adopt(id: string, choice: ServerChoice, caller: Caller): Promise<string> {
  return withServer(choice, caller, async (client) => {
    const remote = new RemoteSession(client, id);
    const fork = await forkIfForeign(remote, await snapshotOf(remote));
    if (fork) notify(caller, 'forked', `This is another agent's session, so qwen goes on in a fork of it, ${fork.id}`);
    return fork?.id ?? id;
  });
}
