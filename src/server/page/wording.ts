import type { Session } from './shapes.ts';

const STATE_LABELS = { ended: 'Ended', failed: 'Failed', waiting: 'Needs you', running: 'Working', idle: 'Idle' };
export type State = keyof typeof STATE_LABELS;

export const hasEnded = (session: Session) => !session.runner_id || !session.runner_online;
export const titleOf = (session: Session) => session.title || 'New session';
export const folderOf = ({ workspace }: Session) => workspace.split('/').findLast(Boolean) ?? workspace;
export const labelOf = (state: State) => STATE_LABELS[state];

export function stateOf(session: Session): State {
  if (session.status === 'failed') return 'failed';
  if (hasEnded(session)) return 'ended';
  if (session.pending_elicitations_count > 0 || session.blocked_on) return 'waiting';
  return session.status === 'running' ? 'running' : 'idle';
}

export function ageOf(epochSeconds: number): string {
  const minutes = Math.floor((Date.now() / 1000 - epochSeconds) / 60);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
export const compact = (amount: number) => COMPACT.format(amount);

/** `input` counts the cached tokens too. */
export function tokensOf({ usage_by_model }: Session) {
  const total = { input: 0, cached: 0, output: 0 };
  for (const used of Object.values(usage_by_model)) {
    total.input += used.input_tokens + used.cache_read_input_tokens;
    total.cached += used.cache_read_input_tokens;
    total.output += used.output_tokens;
  }
  return total;
}

/** Spells out characters that are invisible or that reorder text, so that what is approved is what was read. */
export function revealed(text: string): string {
  return text.replaceAll(/(?![\n\t]|\r\n)[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)!.toString(16)}}`);
}
