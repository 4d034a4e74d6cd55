import { existsSync } from 'node:fs';
import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { sizeOf } from '../../base/files.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { DeliveryCursor } from '../../bridge/cursor.ts';
import { loadState } from '../../bridge/ledger.ts';
import type { Start } from '../../daemon/start.ts';
import { sessionLink } from '../../omnigent/address.ts';
import { isRefusal } from '../../omnigent/client.ts';
import { isInUse } from '../../omnigent/holder.ts';
import { chatIdOf } from '../../omnigent/identity.ts';
import { hasLiveRunner, tokensOf, type RemoteSession } from '../../omnigent/sessions.ts';
import { recordingPath } from '../../qwen/chats.ts';
import { listOf } from '../../wire/api.ts';
import { noSuchSession } from '../lookup.ts';

type Plan = Pick<Start, 'chat' | 'takeOver'> & {
  workspace: string;
  title: string | null;
  /** Another runner is online, but its qwen has quit. */
  hasIdleRunner: boolean;
};

/** Where and in which chat an ended session goes on, or a failure that says why it cannot. It changes nothing. */
export async function planRelaunch(remote: RemoteSession, bridge: Bridge | undefined): Promise<Plan> {
  const { server } = remote.client;
  const snapshot = await remote.snapshot().catch((error: unknown) => {
    throw isRefusal(error, 404) ? noSuchSession(remote.id, `on ${server}`) : error;
  });
  const state = bridge && loadState(bridge).state;
  const ourRunners = [state?.runnerId, bridge && new DeliveryCursor(bridge).value.bound];
  const wasOursLast = state !== undefined && (!snapshot.runner_id || ourRunners.includes(snapshot.runner_id));
  if (!wasOursLast && (await isInUse(remote, snapshot))) {
    const hint = `Quit it where it runs, or go on with it at ${sessionLink(server, remote.id)}`;
    throw new Failure('cannot_resume', 'Another runner holds this session.', hint);
  }
  const workspace = bridge ? required(bridge.session).workspace : snapshot.workspace;
  if (!workspace || !existsSync(workspace)) {
    throw new Failure(
      'cannot_resume',
      `The session's folder${workspace ? `, ${workspace},` : ''} is not on this machine.`,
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
    hasIdleRunner: !wasOursLast && hasLiveRunner(snapshot),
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
