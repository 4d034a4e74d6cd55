import { required } from '../../bridge/bridge.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { copyRecording, type StoredChat } from '../../qwen/history/stored-chats.ts';
import { Snapshot } from '../../wire/api.ts';
import { notify, withoutLimits, type Caller } from '../caller.ts';
import { withServer } from '../connect.ts';
import { syncSessions } from '../end/sync.ts';
import { findLocal, type Reference } from '../lookup.ts';
import { createSession } from '../start/create.ts';
import type { Launched, LaunchRequest } from '../start/request.ts';
import { realFolder } from '../workspace.ts';
import { Failure } from '../../base/failure.ts';
import { requireUnopened } from './plain-chats.ts';
import { resumeSession, serverOf } from './resume.ts';

/** Makes a session of a chat that plain qwen ran, or of a copy of it. Its history goes to the server first. */
export async function adoptChat(
  source: StoredChat,
  request: LaunchRequest & { isFork?: boolean },
  caller: Caller,
): Promise<Launched> {
  const { workspace } = source;
  if (!(await realFolder(workspace)))
    throw new Failure(
      'cannot_resume',
      `The chat's folder, ${workspace}, does not exist.`,
      'Make it again, and repeat the command.',
    );
  if (!request.isFork) requireUnopened(source.id, workspace, caller);
  const chat = request.isFork ? copyRecording(source.recording, { ...caller, workspace }) : source;
  notify(
    caller,
    'history_imported',
    `${request.isFork ? "A copy of qwen's" : "qwen's"} chat ${source.id} becomes a session, in ${workspace}`,
  );
  return createSession({ ...request, chat }, { ...caller, workspace });
}

/** Goes on in a fork that the server makes, and leaves the session itself as it is, also if it runs. */
export async function resumeFork(reference: Reference, request: LaunchRequest, caller: Caller): Promise<Launched> {
  const local = findLocal(reference, caller);
  const stored = local && required(local.session);
  if (local) await syncSessions([local], caller);
  const choice = await serverOf(stored ?? reference, request, caller);
  const { id } = await withServer(choice, caller, (client) =>
    new RemoteSession(client, stored?.id ?? reference.id).call('/fork', Snapshot, { body: {} }),
  );
  const launched = await resumeSession({ id, server: choice.server }, request, caller).catch(async (error: unknown) => {
    // Nothing was said in it, and the command that is given again makes another.
    if (!findLocal({ id }, caller))
      await withServer(choice, withoutLimits(caller), (client) => new RemoteSession(client, id).delete()).catch(
        () => {},
      );
    throw error;
  });
  notify(caller, 'forked', `qwen goes on in a fork, ${id}`);
  return launched;
}
