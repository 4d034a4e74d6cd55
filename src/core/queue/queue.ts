import type { EventOf, SessionEvent } from '../events.ts';
import type { QueuedInput, SessionState } from '../state.ts';

/** qwen 0.24.4 closes its event stream for good after an event of 1 MiB. */
export const MAX_MESSAGE_BYTES = 768 * 1024;
export const MAX_QUEUED = 200;

export function isCommand(text: string): boolean {
  return text.trimStart().startsWith('/');
}

/** The messages that qwen has been handed and has not shown yet. Only a running turn is handed several. */
export const allInFlight = ({ queue }: SessionState) => queue.filter(({ submitted }) => submitted);

export const inFlight = (state: SessionState): QueuedInput | undefined => allInFlight(state)[0];

export function commandInFlight(state: SessionState): QueuedInput | undefined {
  const input = inFlight(state);
  return input && isCommand(input.text) ? input : undefined;
}

/** Why a message cannot be queued, if it cannot. */
export function refusalOf(text: string, queued = 0): string | undefined {
  if (!text.trim()) return 'The message is empty.';
  const bytes = new TextEncoder().encode(text).length;
  if (bytes > MAX_MESSAGE_BYTES) return `The message has ${bytes} bytes and the limit is ${MAX_MESSAGE_BYTES}.`;
  return queued >= MAX_QUEUED ? `${MAX_QUEUED} messages are waiting already.` : undefined;
}

/** Queues a message once, however often it arrives under the same id. */
export function enqueue(
  state: SessionState,
  input: Omit<QueuedInput, 'submitted' | 'isStopped' | 'isCleared'>,
): SessionEvent[] {
  if (!state.recentInputs.includes(input.input_id)) return [{ type: 'input_queued', ...input }];
  const waiting = state.queue.some(({ input_id }) => input_id === input.input_id);
  // The server shows a repeated web message as pending until it gets an echo of its own.
  return waiting || input.origin !== 'web'
    ? []
    : [{ type: 'user_message', text: input.text, ...input.written, origin: 'web' }];
}

export function withdraw(
  { input_id, text, written }: QueuedInput,
  reason: string,
  cause?: EventOf<'input_withdrawn'>['cause'],
): SessionEvent {
  return { type: 'input_withdrawn', input_id, text: written?.text ?? text, reason, ...(cause && { cause }) };
}

export const waitingFromWeb = ({ queue }: SessionState) =>
  queue.filter(({ origin, submitted }) => origin === 'web' && !submitted);

/** Who waits for the running turn or for a later one: each message's id, and `terminal`. qwen and children do not count. */
export const sendersOf = ({ turn, queue }: SessionState) => [
  ...(turn?.senders ?? []),
  ...queue.filter(({ origin }) => origin !== 'child').map(({ input_id }) => input_id),
];

export const withdrawStopped = (input: QueuedInput) => withdraw(input, 'Stop was pressed while it waited.');

/** An old qwen tells a prompt only after it has rewritten its @paths and blanks. */
const gist = (text: string) => text.replaceAll(/@\S*|[\s\p{Cc}]/gu, '');

/** The messages in a prompt. qwen joins ours to typed ones, with a blank line, when both were waiting. */
export function messagesIn(state: SessionState, prompt: string, handed = allInFlight(state)): SessionEvent[] {
  const typed = (text: string): SessionEvent[] =>
    text.trim() ? [{ type: 'user_message', text: text.trim(), origin: 'terminal' }] : [];
  const [input, ...later] = handed;
  if (!input || !prompt.trim()) return typed(prompt);
  const padded = `\n\n${prompt.trim()}\n\n`;
  const ours = [input.text.trim(), input.text].map((text) => `\n\n${text}\n\n`).find((text) => padded.includes(text));
  const { input_id, text, written, origin } = input;
  const message: SessionEvent = { type: 'user_message', text, ...written, origin, input_id };
  if (!ours) return gist(prompt) === gist(text) ? [message] : messagesIn(state, prompt, later);
  const start = padded.indexOf(ours);
  return [...typed(padded.slice(0, start)), message, ...messagesIn(state, padded.slice(start + ours.length), later)];
}

/** A slash command of ours is a turn of its own, so that its sender sees it end. */
export function commandTurn({ input_id, text }: QueuedInput, output = ''): SessionEvent[] {
  return [
    { type: 'turn_start' },
    { type: 'command', text, output, input_id },
    { type: 'turn_end', outcome: 'completed' },
  ];
}
