import { withLock } from '../../base/lock.ts';
import { excerpt } from '../../base/text.ts';
import { Bridge, required } from '../../bridge/bridge.ts';
import { ensureDaemon, startSession } from '../../daemon/start.ts';
import { forkIfForeign } from '../../omnigent/forks.ts';
import { newTunnelSecret, runnerLabel } from '../../omnigent/identity.ts';
import { RemoteSession } from '../../omnigent/sessions.ts';
import { storableArgs } from '../../qwen/args.ts';
import { QwenProcess } from '../../qwen/process.ts';
import { SessionId } from '../../wire/api.ts';
import { removeSession, retireDaemon } from '../lifecycle.ts';
import { shownLink } from '../link.ts';
import { findLocal, noSuchSession, type Reference } from '../lookup.ts';
import { note } from '../output.ts';
import { chooseServer, connect, knownServer } from '../server-choice.ts';
import { planRelaunch, snapshotOf } from './relaunch-plan.ts';
import {
  openIfWanted,
  requireLevel,
  requirePrograms,
  terminalSize,
  type Launched,
  type LaunchRequest,
} from './request.ts';

/** Finds a session that runs, or relaunches one that ended, here or anywhere else. */
export async function resume(reference: Reference, request: LaunchRequest): Promise<Launched> {
  const local = findLocal(reference);
  if (local && (await withLock(local.dir, () => rejoin(local, request)))) return { bridge: local, started: false };

  const stored = local && required(local.session);
  const named = stored?.id ?? SessionId.safeParse(reference.id).data;
  if (!named) throw noSuchSession(reference.id);
  const { program, firstArgs, version } = await requirePrograms();
  const known = stored ?? (reference.server === undefined ? undefined : { server: reference.server });
  const choice = await (known && request.server === undefined ? knownServer(known) : chooseServer(request.server));
  const found = new RemoteSession(await request.deadline.race(connect(choice), choice.server), named);
  const remote = local ? found : await adopt(found);
  const { id } = remote;

  const bridge = local ?? Bridge.create(id);
  return withLock(bridge.dir, async () => {
    if (bridge.launch.read()) {
      if (await rejoin(bridge, request)) return { bridge, started: false };
      await retireDaemon(bridge, request.deadline);
    }
    const planning = planRelaunch(remote, bridge.launch.read() && bridge);
    const { workspace, title, hasIdleRunner, ...plan } = await request.deadline.race(planning, choice.server);
    const level = requireLevel(version, workspace, request.policy);
    const given = storableArgs(request.args);
    const kept = given.kept.length > 0 ? given.kept : (stored?.qwen_args ?? []);
    const args = given.kept.length > 0 ? request.args : [...kept, ...request.args];
    const missing = stored?.withheld_args.filter((name) => !given.withheld.includes(name)) ?? [];
    if (given.kept.length === 0 && kept.length > 0)
      note(`qwen gets its earlier options again: ${excerpt(kept.join(' '), 200)}`);
    if (missing.length > 0) note(`Not repeated, because secrets are not stored: ${missing.join(', ')}.`);
    const tunnelSecret = newTunnelSecret();
    // The daemon never takes a session from an online runner, so an idle one is unbound first.
    await remote.update({
      title: request.title,
      labels: runnerLabel(tunnelSecret),
      runner_id: hasIdleRunner ? '' : undefined,
    });

    bridge.session.write({
      version: 1,
      id,
      ...choice,
      workspace,
      title: request.title ?? title,
      qwen_args: kept,
      withheld_args: [...missing, ...given.withheld],
    });
    const link = await shownLink(choice, id);
    await startSession(bridge, {
      ...plan,
      link,
      program,
      level,
      args: [...firstArgs, ...args],
      policy: request.policy,
      size: terminalSize(),
      tunnelSecret,
    });
    await openIfWanted(choice.server, id, workspace);
    return { bridge, started: true };
  }).catch((error: unknown) => {
    if (!local && !bridge.session.read()) removeSession(bridge);
    throw error;
  });
}

/** The session to go on with, for one that this machine has not run. */
async function adopt(remote: RemoteSession): Promise<RemoteSession> {
  const fork = await forkIfForeign(remote, await snapshotOf(remote));
  if (fork) note(`This is another agent's session, so qwen goes on in a fork of it, ${fork.id}`);
  return fork ?? remote;
}

async function rejoin(bridge: Bridge, { args }: LaunchRequest): Promise<boolean> {
  const qwen = new QwenProcess(bridge);
  if (!(await qwen.isRunning())) return false;
  await qwen.restoreSocket();
  await ensureDaemon(bridge);
  const session = required(bridge.session);
  // The ticket in the status line's link may be used up.
  if (session.built_in)
    await shownLink(session, session.id).then(
      (link) => qwen.tmux.showLink(link),
      () => {},
    );
  if (args.length > 0) note("The session is running already, so qwen's options were not applied.");
  return true;
}
