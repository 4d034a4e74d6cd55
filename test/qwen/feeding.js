import { Feeder } from '../../src/qwen/feeder.ts';
import { advance } from '../session/given.js';

/** A feeder over `state` and the screens that `capture` gives, with the texts that it hands to qwen. */
export function feeding(state, capture) {
  const written = [];
  const feeder = new Feeder(
    { state, record: (events) => advance(state, events) },
    { capture },
    { writeOnce: (_key, { text }) => written.push(text) },
  );
  return { feeder, written };
}
