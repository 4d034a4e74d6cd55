import { Failure } from '../../base/failure.ts';
import { QwenProcess } from '../../qwen/process.ts';
import type { Deadline } from '../deadline.ts';
import { finishSession, reportUndelivered } from '../lifecycle.ts';
import { note } from '../output.ts';
import { currentStatus, viewOf, type SessionView } from '../view.ts';
import { abandon, bootFailure } from './boot.ts';
import type { Launched } from './request.ts';

/** Gives the terminal to qwen, and says afterwards what became of the session. */
export async function attach(launched: Launched, deadline: Deadline): Promise<SessionView> {
  if (deadline.isSignalled && launched.started) await abandon(launched);
  deadline.check();
  // From here on a closed terminal only detaches.
  deadline.releaseSignals();
  const { bridge } = launched;
  const qwen = new QwenProcess(bridge);
  await qwen.tmux.attach();

  const resumeCommand = `omni-qwen --resume ${viewOf(bridge).id}`;
  if (qwen.exitCode() === undefined && (await qwen.tmux.isRunning())) {
    note(`Detached; qwen keeps running at ${viewOf(bridge).url}\nAttach again with: ${resumeCommand}`);
    return viewOf(bridge);
  }

  const session = await finishSession(bridge);
  if (!currentStatus(bridge)?.ready) throw await bootFailure(launched);
  reportUndelivered(session);
  if (session.status === 'crashed')
    throw new Failure('qwen_failed', session.message ?? '', `Resume with: ${resumeCommand}`);
  const { reason, message } = qwen.ending();
  if (reason !== 'quit') note(message);
  if (reason !== 'deleted') note(`Resume with: ${resumeCommand}`);
  return session;
}
