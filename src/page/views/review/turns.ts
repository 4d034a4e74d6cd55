import { createContext } from 'preact';
import type { Snapshot } from '../../../wire/api.ts';
import type { TurnChanges } from '../../../wire/review.ts';
import type { Conversation } from '../../data/conversation.ts';
import { useWatched } from '../../data/hooks.ts';
import { listTurns } from '../../data/work.ts';
import { isSubAgent } from '../../text/wording.ts';

/** The open session's turns that changed files, for its transcript and its review. */
export const Turns = createContext<TurnChanges[]>([]);

const NONE: TurnChanges[] = [];

/** The items of a running turn change nothing in the list. Any other may: a background agent's, or an undo's. */
export function useTurns({ id, rows, lastId, writeCount }: Conversation, session: Snapshot): TurnChanges[] {
  const news = `${writeCount} ${session.status} ${session.status === 'running' ? rows.at(-1)?.item.response_id : lastId}`;
  const isWanted = lastId !== undefined && !isSubAgent(session);
  return useWatched((signal) => (isWanted ? listTurns(id, signal) : undefined), isWanted, news).value ?? NONE;
}
