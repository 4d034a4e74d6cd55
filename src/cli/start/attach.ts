import { Failure, hasCode } from '../../base/failure.ts';
import { required } from '../../bridge/bridge.ts';
import { HostFiles } from '../../bridge/host-files.ts';
import { withoutLimits, type Caller } from '../../lifecycle/caller.ts';
import { notifyIfUndelivered } from '../../lifecycle/end/delivery.ts';
import { finishSession } from '../../lifecycle/end/stop.ts';
import { startFailure } from '../../lifecycle/start/ready.ts';
import type { Launched } from '../../lifecycle/start/request.ts';
import { undoIfAborted } from '../../lifecycle/start/undo.ts';
import { currentStatus, viewOf, type SessionView } from '../../lifecycle/view.ts';
import { followTerminal } from '../../qwen/launch/login.ts';
import { QwenProcess } from '../../qwen/launch/process.ts';
import { attachTerminal } from '../../tmux/attach.ts';
import { isMismatch } from '../../tmux/client.ts';
import { releaseSignals } from '../caller.ts';
import { note } from '../output.ts';

const DELETED = "The session was deleted. qwen's own recording of the chat stays.";

/** Gives the terminal to qwen, and says afterwards what became of the session. */
export async function attach(launched: Launched, caller: Caller): Promise<SessionView> {
  const { bridge } = await undoIfAborted(launched, caller);
  // From here on a closed terminal only detaches.
  releaseSignals();
  const [qwen, before] = [new QwenProcess(bridge, caller.env), viewOf(bridge)];
  followTerminal(bridge, caller.env);
  const refusal = await attachTerminal(qwen.tmux);
  const session = await afterAttach(launched, qwen, refusal, caller).catch((error: unknown) => {
    if (!hasCode(error, 'no_session')) throw error;
  });
  if (!session) note(DELETED);
  return session ?? { ...before, status: 'ended', message: DELETED, connection: 'deleted' };
}

/** Resolves to undefined for a session that is being deleted. */
async function afterAttach(launched: Launched, qwen: QwenProcess, refusal: string | undefined, caller: Caller) {
  const { bridge } = launched;
  if (qwen.stopRequest()?.reason === 'deleted') return undefined;
  const { id } = viewOf(bridge);
  const resumeCommand = `omni-qwen --resume ${id}`;
  if (refusal && (await qwen.outlivesClient())) throw attachFailure(refusal, id);
  if (qwen.exitCode() === undefined && (await qwen.tmux.isRunning())) {
    note(`Detached; qwen keeps running at ${viewOf(bridge).url}\nAttach again with: ${resumeCommand}`);
    return viewOf(bridge);
  }

  const session = await finishSession(bridge, withoutLimits(caller));
  if (!currentStatus(bridge)?.ready) throw await startFailure(launched, caller);
  notifyIfUndelivered(session, caller);
  if (session.status === 'crashed')
    throw new Failure('qwen_failed', session.message ?? '', `Resume with: ${resumeCommand}`);
  const { reason, message } = qwen.ending();
  if (reason !== 'quit') note(message);
  note(`Resume with: ${resumeCommand}`);
  const choice = required(bridge.session);
  if (reason === 'quit' && !choice.built_in && !HostFiles.of(choice, caller.env).process.isAlive())
    note('To start and wake sessions from the web, run: omni-qwen host');
  return session;
}

function attachFailure(refusal: string, id: string): Failure {
  if (!isMismatch(refusal)) {
    const hint = `qwen keeps running. Attach from another terminal with: omni-qwen --resume ${id}`;
    return new Failure('internal', `tmux could not use this terminal (${refusal}).`, hint);
  }
  return new Failure(
    'internal',
    `tmux was upgraded or replaced since this session started, and cannot attach to the earlier version (${refusal}).`,
    `qwen keeps running. Restart it with its history: omni-qwen stop ${id} && omni-qwen --resume ${id}`,
  );
}
