import type { JournalEvent } from '../events.ts';
import type { QueuedInput, SessionState } from '../state.ts';
import { waitingFromWeb } from './queue.ts';

/** More than the server keeps pending, so that any message that it can send again is recognised. */
const REMEMBERED_INPUTS = 256;

export function applyToQueue(state: SessionState, event: JournalEvent, at: number): void {
  const input = 'input_id' in event ? state.queue.find(({ input_id }) => input_id === event.input_id) : undefined;
  switch (event.type) {
    case 'input_queued': {
      const { input_id, text, origin, written, delivery } = event;
      state.queue.push({ input_id, text, origin, ...(written && { written }), ...(delivery && { delivery }) });
      state.recentInputs = [...state.recentInputs, input_id].slice(-REMEMBERED_INPUTS);
      break;
    }
    case 'input_hastened':
      if (input) input.delivery = 'now';
      break;
    case 'input_cleared':
      if (input) input.isCleared = true;
      break;
    case 'input_submitted':
      if (input) input.submitted = { seq: event.seq, at };
      break;
    case 'input_returned':
      if (input) input.submitted = undefined;
      break;
    case 'interrupt':
      if (event.by === 'web') for (const waiting of waitingFromWeb(state)) waiting.isStopped = true;
      return;
    case 'command_ran':
      for (const { submitted } of state.queue) if (submitted) submitted.ranAt = at;
      return;
    case 'chat':
      // A qwen that relaunched itself has forgotten what it was handed and had not shown.
      if (event.cause === 'start') for (const handed of state.queue) handed.submitted = undefined;
      return;
    default:
      // Any other event that names a message settles it.
      if (input) state.queue = state.queue.filter((kept) => kept !== input);
      return;
  }
  state.queue.sort((a, b) => rankOf(a) - rankOf(b));
}

/** The queue is kept in the order in which qwen gets it. */
const rankOf = ({ submitted, delivery }: QueuedInput) => (submitted ? 0 : delivery === 'now' ? 1 : 2);
