import { awaitsChildren } from './children.ts';
import { MODEL_REQUEST, openQuestions } from './consent/asks.ts';
import { hasCrashed, type SessionState } from './state.ts';
import type { Status } from './values.ts';

export interface Activity {
  status: Status;
  /** What the session waits for, in words for a person. */
  waitingOn: string | null;
  hasCard?: true;
  /** The wait needs nobody: qwen tries again by itself. */
  isRetrying?: true;
}

/** `terminalWait` says why qwen takes no input until somebody acts at the terminal, and `ownWait` what else holds it up. */
export function activityOf(state: SessionState, terminalWait: string | null, ownWait?: string): Activity {
  if (state.end) return { status: hasCrashed(state) ? 'crashed' : 'ended', waitingOn: null };
  if (terminalWait) return { status: 'needs_input', waitingOn: terminalWait };
  const [question] = openQuestions(state);
  const asked =
    question?.tool === MODEL_REQUEST ? `an unchecked text for the model. ${question.reason}` : question?.tool;
  if (asked) return { status: 'needs_input', waitingOn: `an approval of ${asked}`, hasCard: true };
  if (!state.ready) return { status: 'starting', waitingOn: ownWait ?? null, ...(ownWait && { isRetrying: true }) };
  if (ownWait) return { status: 'running', waitingOn: ownWait, isRetrying: true };
  if (state.turn?.stage === 'errored' && !state.turn.ending) {
    return {
      status: 'running',
      waitingOn: `the model, which failed and is being retried: ${state.turn.error}`,
      isRetrying: true,
    };
  }
  const hasWork = state.turn || state.isCompacting || state.queue.length > 0 || awaitsChildren(state);
  return { status: hasWork ? 'running' : 'idle', waitingOn: null };
}
