import type { EventOf, SessionEvent } from '../events.ts';
import type { SessionState } from '../state.ts';

/** qwen 0.24.4 makes one attempt, a second with a higher limit, and three continuations. */
export const MAX_REPLY_PARTS = 5;

/** Enough of a reply to tell it from the turn's earlier ones. */
export const lastWords = (reply: string) => reply.trim().slice(-40);

type Part = Omit<EventOf<'reply_part'>, 'type'>;

/**
 * The replies that the turn's held parts stand for. When the model runs out of output tokens, qwen starts again
 * or goes on, and records each attempt like a reply. `final` is the whole reply, as its Stop hook quotes it,
 * and empty where qwen went on with no quote. Without it the turn was cut off.
 */
export function releaseReplies({ turn, preview }: SessionState, final?: string): SessionEvent[] {
  const parts = turn?.parts ?? [];
  const message = (text: string, interrupted = false) =>
    ({ type: 'assistant_message', text, interrupted, preview }) as const;
  if (parts.length > 1 && final && final.trim().endsWith(turn?.lastWords ?? '')) {
    const apart = parts.filter((part, index) => isBuiltOn(part, parts[index + 1]) && !final.includes(opening(part)));
    return [...apart.map(({ text }) => message(text)), message(final)];
  }
  return parts
    .filter((part, index) => index > 0 || !parts[1]?.text.startsWith(part.text))
    .map((part) => message(part.text, final === undefined && part === parts.at(-1) && part.unfinished));
}

/** The held calls have proved to be real, and so has the text that came with them. */
export function releaseCalls(state: SessionState): SessionEvent[] {
  const { heldCalls = [] } = state.turn ?? {};
  const calls = heldCalls.map((call) => ({ type: 'tool_call', ...call }) as const);
  return calls.length > 0 ? [...releaseReplies(state, ''), ...calls] : [];
}

const opening = ({ text }: Part) => text.trim().slice(0, 40);

/** A request that has a reply in it is longer than the one that got it. A new attempt's is not. */
const isBuiltOn = (part: Part, next: Part | undefined) => (next?.prompt_tokens ?? 0) > (part.prompt_tokens ?? 0);
