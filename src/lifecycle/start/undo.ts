import { required } from '../../bridge/bridge.ts';
import { clientFor } from '../../omnigent/auth/credentials.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { timeLimitOf, withoutLimits, type Caller } from '../caller.ts';
import { deleteHere } from '../end/remove.ts';
import { finishSession, stopSession } from '../end/stop.ts';
import { callDaemon } from '../steer/daemon-call.ts';
import { currentStatus, type SessionView } from '../view.ts';
import type { Launched } from './request.ts';

const LEFT_WITHIN_SECONDS = 20;

/**
 * Stops the qwen that a launch started, and deletes a new session in which nothing was said. Resolves to the ended
 * session if it is kept. A session that was running before, or in which others wait for answers, goes on without
 * the caller's message, `inputId`.
 */
export async function undoLaunch(
  launched: Launched,
  given: Caller,
  inputId?: string,
): Promise<SessionView | undefined> {
  const { bridge, how, giveUpSeat } = launched;
  const caller = withoutLimits(given);
  if (how === 'rejoined' && !giveUpSeat) return undefined;
  giveUpSeat?.();
  const limited = { ...caller, timeLimit: timeLimitOf(LEFT_WITHIN_SECONDS) };
  const left = giveUpSeat && (await callDaemon(bridge, { type: 'leave', input_id: inputId }, limited).catch(() => {}));
  if (left?.done === false) return undefined;
  const ended = await (left ? finishSession : stopSession)(bridge, caller).catch(() => undefined);
  await deleteIfEmpty(launched, caller);
  return bridge.session.read() && ended;
}

/** Resolves to `launched`, unless the caller has aborted: then it undoes the launch and throws the signal's reason. */
export async function undoIfAborted(launched: Launched, caller: Caller): Promise<Launched> {
  if (caller.signal?.aborted) await undoLaunch(launched, caller);
  caller.signal?.throwIfAborted();
  return launched;
}

/** Deletes an ended session here and on the server, if the launch created it and it never had a prompt. */
export async function deleteIfEmpty({ bridge, how }: Launched, caller: Caller): Promise<void> {
  if (how !== 'created' || !bridge.launch.read() || currentStatus(bridge)?.first_prompt) return;
  const session = required(bridge.session);
  await deleteHere(bridge, withoutLimits(caller));
  await clientFor(session, caller.env)
    .closeAfter((client) => new RemoteSession(client, session.id).delete())
    .catch(() => {});
}
