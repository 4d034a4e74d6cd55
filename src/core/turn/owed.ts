// qwen's hooks and stream outrun its recording, by any time. They also show what the recording must still bring,
// and since its records keep their order, the last of those is the only one to wait for.
import type { SessionState, Turn } from '../state.ts';
import { commandInFlight } from '../queue/queue.ts';

/** What the stream showed last of a turn. */
export interface Streamed {
  /** The latest tool call's id. */
  call?: string;
  /** What the model wrote after that call. */
  text: string;
  hasThought: boolean;
  /** The model call failed, which a hook will report. */
  hasFailed: boolean;
  /** More of the latest reply is on its way. */
  isOpen: boolean;
}

/** The commands that qwen 0.24.4 keeps out of its recording. */
const UNRECORDED_COMMAND = /^\s*\/(quit|exit|clear|reset|new|resume|continue|delete|branch|btw|history|advisor)(\s|$)/;

/** The part of the streamed text that no record has. */
export function unrecordedText({ lastWords, stage }: Turn, { text }: Streamed): string {
  if (stage === 'cut_short') return '';
  const at = lastWords ? text.lastIndexOf(lastWords) : -1;
  const rest = at < 0 ? text : text.slice(at + (lastWords?.length ?? 0));
  return rest.trim() ? rest : '';
}

/** Whether the reply that the Stop hook quotes is still to be recorded. */
export function owesReply({ stage, lastWords = '' }: Turn, quoted: string): boolean {
  return !((stage === 'replied' || stage === 'cut_short') && quoted.trim().endsWith(lastWords));
}

/** Whether more is to come of a turn that qwen is done with. `streamed` is asked only if the hooks do not tell. */
export function owesTurn({ approvals }: SessionState, turn: Turn, streamed: () => Streamed | undefined): boolean {
  if (turn.ending?.lastWords) return false;
  const isAsked = (id: string) => approvals.some(({ call_id, agent_id }) => call_id === id && !agent_id);
  if (turn.calls.some(({ call_id, isStarted }) => isStarted || isAsked(call_id))) return true;
  // A model call ends in a record of its response or of its error.
  if (turn.ending?.outcome === 'failed' && (turn.stage === 'prompted' || turn.stage === 'working')) return true;
  const shown = streamed();
  if (!shown) return false;
  if (shown.isOpen || (shown.hasFailed && !turn.ending)) return true;
  if (turn.stage === 'cut_short') return false;
  if (shown.call && shown.call !== turn.lastCall) return true;
  // qwen does not record what a failed model call wrote.
  if (turn.ending?.outcome === 'failed') return false;
  return unrecordedText(turn, shown) !== '' || (shown.hasThought && !turn.hasThought);
}

/** Whether qwen has begun a turn by itself and made a call in it. No hook announces such a turn. */
export const owesOwnTurn = ({ lastTurn }: SessionState, shown: Streamed | undefined): boolean =>
  shown?.call !== undefined && shown.call !== lastTurn?.lastCall;

/** Whether the result of a slash command that qwen finished by `at` is still to be recorded. */
export function owesCommand(state: SessionState, at: number): boolean {
  const { text = '', submitted } = commandInFlight(state) ?? {};
  const isAwaited = submitted !== undefined && submitted.at <= at && !submitted.ranAt;
  return state.isCompacting || (isAwaited && !UNRECORDED_COMMAND.test(text));
}
