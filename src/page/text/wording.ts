import type { Snapshot, Standing } from '../../wire/api.ts';

const STATE_LABELS = {
  starting: 'Starting',
  reconnecting: 'Reconnecting',
  ended: 'Ended',
  stopped: 'Stopped',
  done: 'Done',
  failed: 'Failed',
  waiting: 'Needs you',
  running: 'Working',
  idle: 'Idle',
};
export type State = keyof typeof STATE_LABELS;

export const isConnected = (session: Standing) => session.runner_online === true && session.phase !== 'ended';
export const isSubAgent = (session: Snapshot) => Boolean(session.labels?.['omnigent.closed']);
export const titleOf = (session: Snapshot) => session.title || 'New session';
export const labelOf = (state: State) => STATE_LABELS[state];

function stateBy(standing: Standing, isAsking: boolean): State {
  if (standing.is_waking) return 'starting';
  if (standing.is_reconnecting) return 'reconnecting';
  if (isAsking) return 'waiting';
  if (standing.status === 'failed') return 'failed';
  if (!isConnected(standing)) return 'ended';
  if (standing.blocked_on && !standing.is_retrying) return 'waiting';
  if (standing.phase === 'starting') return 'starting';
  return standing.status === 'running' || standing.awaited_children.length > 0 ? 'running' : 'idle';
}

const stateOfSubAgent = ({ status }: Standing): State =>
  status === 'running' || status === 'failed' || status === 'stopped' ? status : 'done';

export const stateOf = (session: Snapshot): State =>
  isSubAgent(session) ? stateOfSubAgent(session) : stateBy(session, session.pending_elicitations_count > 0);

export function stateOfChild(child: Snapshot['children'][number], parent: Snapshot): State {
  if (parent.pending_elicitations.some(({ params }) => params.asked_by === child.title)) return 'waiting';
  return child.is_sub_agent ? stateOfSubAgent(child) : stateBy(child, false);
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** As highlight.js knows it: the ending of a file's name, or a name such as Makefile. */
export const languageOf = (path: string) => path.split(/[./]/).at(-1)!;

export function durationOf(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 10) return `${(ms / 1000).toFixed(1)} s`;
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export const MODE_LABELS: Record<string, string> = {
  plan: 'Plan only',
  default: 'Ask first',
  'auto-edit': 'Accept edits',
  auto: 'Auto',
  yolo: 'YOLO',
};

export function ageOf(epochSeconds: number): string {
  const minutes = Math.floor((Date.now() / 1000 - epochSeconds) / 60);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
export const compact = (amount: number) => COMPACT.format(amount);

/** `input` counts the cached tokens too. */
export function tokensOf({ usage_by_model }: Snapshot) {
  const total = { input: 0, cached: 0, output: 0 };
  for (const used of Object.values(usage_by_model ?? {})) {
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
