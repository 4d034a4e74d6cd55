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
import { requirePrograms, type ConfiguredQwen } from '../start/programs.ts';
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
  let programs: Promise<ConfiguredQwen> | undefined;
  /** None of this is needed to join a session that runs. */
  async function onServer<T>(
    id: string,
    work: (remote: RemoteSession, choice: ServerChoice, qwen: ConfiguredQwen) => Promise<T>,
  ) {
    const qwen = await (programs ??= requirePrograms(caller));
    const choice = await serverOf(local?.session.read() ?? reference, request, caller);
    return withServer(choice, caller, (client) => work(new RemoteSession(client, id), choice, qwen));
  }
  const local = findLocal(reference, caller);
  const named = local ? required(local.session).id : SessionId.safeParse(reference.id).data;
  if (!named) throw noSuchSession(reference.id);
  const { id } = local ? { id: named } : await onServer(named, (remote) => adopt(remote, caller));
  const bridge = Bridge.of(id, caller.env);

  const launch = () =>
    onServer(id, async (remote, choice, qwen) => {
      if (choice.built_in) await checkRules(caller);
      makePrivateFolder(bridge.dir);
      await relaunch(bridge, { remote, choice, qwen, request }, caller).catch((error: unknown) => {
        if (!bridge.launch.read()) bridge.remove();
        throw error;
      });
      return entered(bridge, 'relaunched', request, caller);
    });
  const join = () => rejoin(bridge, request, caller).then(() => entered(bridge, 'rejoined', request, caller));
  return undoIfAborted(await takeStep(bridge, 'start', { launch, join }, caller), caller);
}

/** The server in the request, or else the one that the session is known to be on, or else the caller's default. */
export function serverOf(known: Partial<ServerChoice>, request: LaunchRequest, caller: Caller): Promise<ServerChoice> {
  return request.server === undefined && known.server !== undefined
    ? knownServer({ ...known, server: known.server }, caller)
    : chooseServer(request.server, caller);
}

/** The session to go on with, for one that this machine has not run. */
async function adopt(remote: RemoteSession, caller: Caller): Promise<RemoteSession> {
  const fork = await forkIfForeign(remote, await snapshotOf(remote));
  if (fork) notify(caller, 'forked', `This is another agent's session, so qwen goes on in a fork of it, ${fork.id}`);
  return fork ?? remote;
}
