import { Failure } from '../../base/failure.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { QwenProcess } from '../../qwen/launch/process.ts';
import { notify, withoutLimits, type Caller } from '../caller.ts';
import { daemonFailure } from '../daemon.ts';
import { finishSession } from '../end/stop.ts';
import { currentStatus, hasEnded } from '../view.ts';
import { until } from '../waits.ts';
import { setupReports } from '../worktrees/reports.ts';
import type { Launched } from './request.ts';
import { deleteIfEmpty, undoLaunch } from './undo.ts';

/**
 * Resolves once qwen takes input, or shows a dialog that only a person can answer.
 * A launch that fails, times out or is aborted before then is undone.
 */
export async function awaitReady(launched: Launched, caller: Caller): Promise<void> {
  const tellOfSetup = setupTeller(launched, caller);
  try {
    await until(caller, 'qwen to start', () => {
      const isPast = isPastStarting(launched.bridge);
      tellOfSetup();
      return isPast;
    });
  } catch (error) {
    await undoLaunch(launched, caller);
    throw error;
  }
  if (hasEnded(launched.bridge)) throw await startFailure(launched, caller);
}

/** Returns a function that tells the caller what is new of a worktree's set-up. */
function setupTeller({ bridge, how }: Launched, caller: Caller): () => void {
  const told = new Set<string>();
  return () => {
    for (const { command, end } of how === 'rejoined' ? [] : setupReports(bridge.qwenDir)) {
      const text = end ? `${end.title}:\n${end.text}` : `Setting up the worktree: ${command}`;
      if (!told.has(text)) notify(caller, 'worktree_setup', text);
      told.add(text);
    }
  };
}

function isPastStarting(bridge: Bridge): boolean {
  const isGone = !bridge.daemon.isAlive() && !hasEnded(bridge);
  // A deleted session has no daemon either, and this says which it is.
  required(bridge.launch);
  if (isGone) throw daemonFailure(bridge);
  const status = currentStatus(bridge);
  return (
    hasEnded(bridge) || (status !== undefined && status.status !== 'starting' && status.connection !== 'connecting')
  );
}

/** For a qwen that left before it was ready: passes on what it printed, deletes an empty session, and gives the error. */
export async function startFailure(launched: Launched, caller: Caller): Promise<Failure> {
  const qwen = new QwenProcess(launched.bridge, caller.env);
  const [words, code, asked] = [qwen.lastWords(), qwen.exitCode(), qwen.stopRequest()];
  launched.giveUpSeat?.();
  if (asked?.reason === 'stopped' || asked?.reason === 'deleted')
    return new Failure('session_ended', asked.message, 'Another command asked for that while qwen was starting.');
  const { message } = await finishSession(launched.bridge, withoutLimits(caller));
  await deleteIfEmpty(launched, caller);
  if (words) notify(caller, 'qwen_output', words);
  if (code === 130) return new Failure('interrupted', 'Interrupted.', 'No session was started.');
  const hint = words ? 'Its own message is above.' : 'Try plain `qwen`.';
  return new Failure('qwen_failed', `qwen did not start. ${message}`, hint);
}
