import * as z from 'zod';
import { unanswered } from './approvals.ts';
import type { SessionState } from './state.ts';

export const Status = z.enum(['starting', 'idle', 'running', 'needs_input', 'ended', 'crashed']);
export type Status = z.infer<typeof Status>;

export interface Activity {
  status: Status;
  /** What the session waits for, in words for a person. */
  waitingOn: string | null;
}

/** `terminalWait` says why qwen takes no input until somebody acts at the terminal. */
export function activityOf(state: SessionState, terminalWait: string | null): Activity {
  if (state.end) return { status: state.end.reason === 'crashed' ? 'crashed' : 'ended', waitingOn: null };
  const [approval] = unanswered(state);
  if (approval) return { status: 'needs_input', waitingOn: `an approval of ${approval.tool}` };
  if (terminalWait) return { status: 'needs_input', waitingOn: terminalWait };
  if (!state.ready) return { status: 'starting', waitingOn: null };
  if (state.turn?.stage === 'errored' && !state.turn.ending) {
    return { status: 'running', waitingOn: `the model, which failed and is being retried: ${state.turn.error}` };
  }
  return { status: state.turn || state.queue.length > 0 ? 'running' : 'idle', waitingOn: null };
}
