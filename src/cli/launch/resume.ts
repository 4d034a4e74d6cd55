import { existsSync } from 'node:fs';
import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { sizeOf } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { Bridge, required } from '../../bridge/bridge.ts';
import { DeliveryCursor } from '../../bridge/cursor.ts';
import { loadState } from '../../bridge/ledger.ts';
import { ensureDaemon, startSession, type Start } from '../../daemon/start.ts';
import { normaliseServer, sessionLink } from '../../omnigent/address.ts';
import { isRefusal } from '../../omnigent/client.ts';
import { chatIdOf, newTunnelSecret } from '../../omnigent/identity.ts';
import { hasLiveRunner, RemoteSession, tokensOf } from '../../omnigent/sessions.ts';
import { storableArgs } from '../../qwen/args.ts';
import { recordingPath } from '../../qwen/chats.ts';
import { QwenProcess } from '../../qwen/process.ts';
import { listOf, SessionId } from '../../wire/api.ts';
import { awaitEnd, hasEnded } from '../lifecycle.ts';
import { findLocal, noSuchSession, type Reference } from '../lookup.ts';
import { note } from '../output.ts';
import { chooseServer, connect } from '../server-choice.ts';
import { requirePrograms, terminalSize, type Launched, type LaunchRequest } from './request.ts';

/** Finds a session that runs, or relaunches one that ended, here or under `omnigent qwen`. */
export async function resume(reference: Reference, request: LaunchRequest): Promise<Launched> {
  const local = findLocal(reference);
  if (local && (await withLock(local.dir, () => rejoin(local, request)))) return { bridge: local, started: false };

  const stored = local && required(local.session);
  const id = stored?.id ?? SessionId.safeParse(reference.id).data;
  if (!id) throw noSuchSession(reference.id);
  const program = await requirePrograms();
  const named = request.server ?? reference.server;
  const server = named === undefined && stored ? normaliseServer(stored.server) : await chooseServer(named);
  const remote = new RemoteSession(await request.deadline.race(connect(server), server), id);
  // Looked at before anything is stored, so that a refusal leaves no folder behind.
  if (!local) await planRelaunch(remote, undefined);

  const bridge = local ?? Bridge.create(id);
  return withLock(bridge.dir, async () => {
    if (bridge.launch.read()) {
      if (await rejoin(bridge, request)) return { bridge, started: false };
      await retireDaemon(bridge, request);
    }
    const { workspace, title, ...plan } = await planRelaunch(remote, bridge.launch.read() && bridge);
    const given = storableArgs(request.args);
    const kept = given.kept.length > 0 ? given.kept : (stored?.qwen_args ?? []);
    const args = given.kept.length > 0 ? request.args : [...kept, ...request.args];
    const missing = stored?.withheld_args.filter((name) => !given.withheld.includes(name)) ?? [];
    if (missing.length > 0) note(`Not repeated, because secrets are not stored: ${missing.join(', ')}.`);
    if (workspace !== process.cwd()) note(`Resuming in the session's own folder, ${workspace}`);
    if (request.title) await remote.update({ title: request.title });

    bridge.session.write({
      version: 1,
      id,
      server,
      workspace,
      title: request.title ?? title,
      qwen_args: kept,
      withheld_args: given.withheld,
    });
    await startSession(bridge, { ...plan, program, args, size: terminalSize(), tunnelSecret: newTunnelSecret() });
    return { bridge, started: true };
  });
}

async function rejoin(bridge: Bridge, { args }: LaunchRequest): Promise<boolean> {
  const qwen = new QwenProcess(bridge);
  if (!(await qwen.isRunning())) return false;
  await qwen.restoreSocket();
  await ensureDaemon(bridge);
  if (args.length > 0) note("The session is running already, so qwen's options were not applied.");
  return true;
}

/** The earlier launch is journaled to its end, and its daemon gone, before the next takes its files. */
async function retireDaemon(bridge: Bridge, { deadline }: LaunchRequest): Promise<void> {
  if (!hasEnded(bridge)) await ensureDaemon(bridge);
  await awaitEnd(bridge, deadline);
  bridge.askDaemonToLeave();
  await deadline.until(
    () => !bridge.daemon.isAlive(),
    () => "the session's earlier daemon to leave",
  );
}

type Plan = Pick<Start, 'chat' | 'takeOver'> & { workspace: string; title: string | null };

async function planRelaunch(remote: RemoteSession, bridge: Bridge | undefined): Promise<Plan> {
  const { server } = remote.client;
  const snapshot = await remote.snapshot().catch((error: unknown) => {
    throw isRefusal(error, 404) ? noSuchSession(remote.id, `on ${server}`) : error;
  });
  const state = bridge && loadState(bridge).state;
  const ourRunners = [state?.runnerId, bridge && new DeliveryCursor(bridge).value.bound];
  const wasOursLast = state !== undefined && (!snapshot.runner_id || ourRunners.includes(snapshot.runner_id));
  if (hasLiveRunner(snapshot) && !wasOursLast) {
    const hint = `Quit it where it runs, or go on with it at ${sessionLink(server, remote.id)}`;
    throw new Failure('cannot_resume', 'Another runner holds this session.', hint);
  }
  const workspace = bridge ? required(bridge.session).workspace : snapshot.workspace;
  if (!workspace || !existsSync(workspace)) {
    throw new Failure(
      'cannot_resume',
      `The session's folder ${workspace ?? ''} is not on this machine.`,
      'Restore it, or start a new session.',
    );
  }

  const chatId = wasOursLast ? state.chat.id : chatIdOf(snapshot);
  const isOurChat = chatId === state?.chat.id;
  const recording = (isOurChat && state.chat.recording) || recordingPath(workspace, chatId);
  const size = sizeOf(recording);
  if (size === 0 && (isOurChat ? state.position.recording > 0 : await hasMessages(remote))) {
    const hint = `Restore it, or start a new session; the transcript stays at ${sessionLink(server, remote.id)}`;
    throw new Failure('cannot_resume', `qwen's recording of this session, ${recording}, is gone.`, hint);
  }
  return {
    workspace,
    title: snapshot.title ?? null,
    chat: { id: chatId, exists: size > 0 },
    // What another runner recorded, it also mirrored.
    takeOver: {
      usage: tokensOf(snapshot),
      recording_offset: wasOursLast && state.position.recording <= size ? undefined : size,
    },
  };
}

async function hasMessages(remote: RemoteSession): Promise<boolean> {
  const items = await remote.client.request(
    'GET',
    `${remote.path}/items?limit=100`,
    listOf(z.object({ type: z.string() })),
  );
  return items.data.some(({ type }) => type === 'message');
}
