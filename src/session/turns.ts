import { endAgents } from './agents.ts';
import { withdrawApproval } from './approvals.ts';
import { abandonCompaction } from './compaction.ts';
import type { EndReason, SessionEvent } from './events.ts';
import type { Outcome } from './values.ts';
import { withdraw } from './queue.ts';
import type { SessionState, Turn } from './state.ts';

const RECORD_LAG_MS = 400;
export const LONG_RECORD_LAG_MS = 2000;
/** For a reply that a hook has quoted, or the result of a call that is over, on a machine that is overloaded. */
const PROMISED_RECORD_LAG_MS = 10_000;

/** Enough of a reply to tell it from the turn's earlier ones. */
export const lastWords = (reply: string) => reply.trim().slice(-40);

/**
 * How long after qwen says it is idle the turn must stay open. Hooks outrun the recording (by up to
 * 220 ms on qwen 0.24.4), and the hook that reports a failure starts a process of its own first.
 */
export function graceMs(turn: Turn, hasOpenApproval = false): number {
  if (turn.ending?.outcome === 'completed') {
    const { lastWords: promised } = turn.ending;
    if (turn.stage !== 'replied') return promised ? PROMISED_RECORD_LAG_MS : LONG_RECORD_LAG_MS;
    return (promised ?? turn.lastWords) === turn.lastWords ? 0 : LONG_RECORD_LAG_MS;
  }
  // A prompt that was typed while a tool ran is denied on its way to the model with that tool's result.
  if (turn.ending?.outcome === 'denied') return turn.calls.length > 0 ? PROMISED_RECORD_LAG_MS : 0;
  if (turn.stage === 'cut_short') return 0;
  if (turn.stage === 'errored') return turn.ending ? 0 : LONG_RECORD_LAG_MS;
  if (hasOpenApproval) return PROMISED_RECORD_LAG_MS;
  return turn.calls.length > 0 ? LONG_RECORD_LAG_MS : RECORD_LAG_MS;
}

function closeCall(call: Turn['calls'][number]): SessionEvent {
  return { type: 'tool_result', ...call, status: 'cancelled', output: 'The turn ended before this call did.' };
}

/** Ends the open turn, if there is one, and closes all that it left open. */
export function endTurn(state: SessionState, unrecorded = '', otherwise: Outcome = 'interrupted'): SessionEvent[] {
  const { turn } = state;
  if (!turn) return [];
  const outcome = turn.ending?.outcome ?? (turn.stage === 'replied' ? 'completed' : otherwise);
  const events: SessionEvent[] = state.approvals.filter(({ background }) => !background).map(withdrawApproval);
  if (unrecorded && outcome !== 'completed') {
    events.push({ type: 'assistant_message', text: unrecorded, interrupted: true, preview: state.preview });
  }
  events.push(...turn.calls.map(closeCall));
  const error = outcome === 'failed' || outcome === 'denied' ? turn.error : undefined;
  return [...events, { type: 'turn_end', outcome, error }];
}

export function endSession(state: SessionState, reason: EndReason, message: string, unrecorded = ''): SessionEvent[] {
  return [
    ...abandonCompaction(state),
    ...endAgents(state),
    ...endTurn(state, unrecorded, reason === 'crashed' ? 'failed' : 'interrupted'),
    ...state.approvals.filter(({ background }) => background ?? !state.turn).map(withdrawApproval),
    ...state.lateCalls.map(closeCall),
    ...state.queue.map((input) => withdraw(input, 'The session ended first.')),
    { type: 'session_end', reason, message },
  ];
}
