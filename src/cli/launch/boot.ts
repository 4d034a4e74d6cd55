import { existsSync } from 'node:fs';
import { Failure } from '../../base/failure.ts';
import { pollFor } from '../../base/timing.ts';
import { QwenProcess } from '../../qwen/process.ts';
import type { Deadline } from '../deadline.ts';
import { daemonFailure, finishSession, hasEnded, removeSession, stopSession } from '../lifecycle.ts';
import { note } from '../output.ts';
import { currentStatus, type SessionView } from '../view.ts';
import type { Launched } from './request.ts';

/** Waits until qwen takes input, or shows a dialog that only a person can answer. A start that fails is undone. */
export async function awaitReady(launched: Launched, deadline: Deadline): Promise<void> {
  const { bridge } = launched;
  const isReady = () => {
    if (!bridge.daemon.isAlive() && !hasEnded(bridge)) throw daemonFailure(bridge);
    const status = currentStatus(bridge);
    return hasEnded(bridge) || (status && status.status !== 'starting' && status.connection !== 'connecting');
  };
  try {
    await deadline.until(isReady, () => 'qwen to start');
  } catch (error) {
    if (launched.started) await abandon(launched);
    throw error;
  }
  if (hasEnded(bridge)) throw await bootFailure(launched);
}

/** Shows qwen's own account of why it left before it was ready, and removes the empty session. */
export async function bootFailure(launched: Launched): Promise<Failure> {
  const qwen = new QwenProcess(launched.bridge);
  const [words, code] = [qwen.lastWords(), qwen.exitCode()];
  const { message } = await finishSession(launched.bridge);
  await discardIfEmpty(launched);
  if (words) note(words);
  if (code === 130) return new Failure('interrupted', 'Interrupted.', 'No session was started.');
  return new Failure(
    'qwen_failed',
    `qwen did not start. ${message}`,
    words ? 'Its own message is above.' : 'Try plain `qwen`.',
  );
}

/** Stops the session, and removes it if nothing was said in it. Otherwise returns how it ended. */
export async function abandon(launched: Launched): Promise<SessionView | undefined> {
  const ended = await stopSession(launched.bridge).catch(() => undefined);
  await discardIfEmpty(launched);
  return existsSync(launched.bridge.dir) ? ended : undefined;
}

async function discardIfEmpty({ bridge, created }: Launched): Promise<void> {
  if (!created || currentStatus(bridge)?.first_prompt) return;
  bridge.askDaemonToLeave();
  await pollFor(() => !bridge.daemon.isAlive(), { timeoutMs: 5000 });
  await created.delete().catch(() => {});
  removeSession(bridge);
}
