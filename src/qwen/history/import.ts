// Journals what plain qwen recorded. Those turns are over, and had no hooks, so the recording alone says what happened.
import type { Ledger } from '../../bridge/ledger.ts';
import { readLines } from '../../bridge/lines.ts';
import type { SessionEvent } from '../../core/events.ts';
import type { SessionState } from '../../core/state.ts';
import { stepOfPart, type Observation } from '../../core/turn/observations.ts';
import { observe } from '../../core/turn/observe.ts';
import { endTurn } from '../../core/turn/turns.ts';
import { translateRecord } from '../read/recording.ts';

const TURN_START = { type: 'turn_start' } as const;

const ending = (state: SessionState) => endTurn(state, '', state.turn?.stage === 'errored' ? 'failed' : 'interrupted');

function eventsOf(state: SessionState, seen: Observation, at: number): SessionEvent[] {
  if (seen.kind === 'recorded_prompt') {
    const message = {
      type: 'user_message',
      text: seen.text,
      origin: seen.how === 'automatic' ? 'qwen' : 'terminal',
    } as const;
    return seen.how === 'steering' && state.turn ? [message] : [TURN_START, message];
  }
  if (seen.kind !== 'reply') return observe(state, seen, at);
  const steps = seen.parts
    .map(stepOfPart)
    .map((step) => (step.type === 'assistant_message' ? { ...step, interrupted: false, preview: state.seq } : step));
  return [...(state.turn ? [] : [TURN_START]), ...steps, ...(seen.context ? [seen.context] : [])];
}

/** The offset that follows the first prompt from `offset` on, if there is one. */
export function endOfPromptAfter(recording: string, offset: number): number | undefined {
  for (const { text, end } of readLines(recording, offset))
    if (translateRecord(text)?.seen?.kind === 'recorded_prompt') return end;
  return undefined;
}

/** Reads from the journal's own position on, and moves it with each record, so nothing is taken twice. Returns where it ended. */
export function importRecording(ledger: Ledger, recording: string): number {
  const { state } = ledger;
  let lastAt = Date.now();
  for (const { text, end } of readLines(recording, state.position.recording)) {
    const { at = lastAt, seen } = translateRecord(text) ?? {};
    if (seen?.kind === 'recorded_prompt' && seen.how !== 'steering') ledger.record(ending(state), { at: lastAt });
    ledger.record(seen ? eventsOf(state, seen, at) : [], { at, src: { recording: end } });
    lastAt = at;
  }
  ledger.record(ending(state), { at: lastAt });
  ledger.flush();
  return state.position.recording;
}
