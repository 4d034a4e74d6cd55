import type { SessionEvent, Subject } from '../../core/events.ts';

const MAX_SHOWN_CHARS = 20_000;

/** qwen records a call as the model gave it, so the transcript is told what takes its place. */
export function rewriteNotice({ tool, input }: Subject): SessionEvent {
  const shown = typeof input.command === 'string' ? input.command : JSON.stringify(input);
  const title = `A hook changed this call of ${tool}`;
  return { type: 'notice', code: 'call_rewritten', title, text: `It is now: ${shown.slice(0, MAX_SHOWN_CHARS)}` };
}
