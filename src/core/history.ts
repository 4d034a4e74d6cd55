import type { ToolInput } from './values.ts';

/** One step of a conversation, in no agent's own format. A `summary` stands for all the steps before it. */
export type HistoryEntry =
  | { kind: 'user' | 'assistant' | 'summary'; text: string }
  | { kind: 'call'; id: string; tool: string; input: ToolInput }
  | { kind: 'result'; id: string; output: string };

export interface History {
  /** Calls and results need not pair up. */
  entries: HistoryEntry[];
  /** The finished replies and the calls of the current chat. A recording that lacks one of them is stale. */
  landmarks: string[];
  /** The last turn that a journal wrote, with the number of its replies and calls that the history has. */
  end?: { journalId: string; turn: number; steps: number };
}

/** Enough of a reply to know it again, however its pieces were joined or its end was cut. */
export const landmarkOf = (text: string) => squeezed(text.slice(0, 400));

export const squeezed = (text: string) => text.toWellFormed().replaceAll(/[\s\uFFFD]/g, '');
