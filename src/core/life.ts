// A session's life as a state machine. Whoever asks for a step, this table says what is done.

/** An `absent` session has no folder here. One is `ending` from the request to stop qwen until its end is journaled. */
export type Phase = 'absent' | 'running' | 'ending' | 'ended';

/** `start` is also a resume and a wake. `rest` ends a session that nobody needs, and `settle` one whose qwen has left. */
export type Step = 'start' | 'stop' | 'rest' | 'settle' | 'prune' | 'delete';

/** After `end` and `finish` the table is asked again. Any other move completes the step. */
export type Move = 'launch' | 'join' | 'end' | 'finish' | 'retire' | 'erase' | 'none';

export const MOVES = {
  start: { absent: 'launch', running: 'join', ending: 'finish', ended: 'launch' },
  stop: { absent: 'none', running: 'end', ending: 'finish', ended: 'none' },
  rest: { absent: 'none', running: 'retire', ending: 'none', ended: 'none' },
  settle: { absent: 'none', running: 'none', ending: 'finish', ended: 'none' },
  prune: { absent: 'none', running: 'none', ending: 'none', ended: 'erase' },
  delete: { absent: 'none', running: 'end', ending: 'erase', ended: 'erase' },
} as const satisfies Record<Step, Record<Phase, Move>>;

/** The moves that the one who asks for `S` has to supply. */
export type LastMoveOf<S extends Step> = Exclude<(typeof MOVES)[S][Phase], 'end' | 'finish'>;
