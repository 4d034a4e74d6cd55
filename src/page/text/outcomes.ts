import type { CallStanding } from '../../wire/api.ts';
import type { Item } from '../../wire/items.ts';

const PLACES: Record<string, string> = { terminal: 'at the terminal', web: 'on the web', script: 'by a script' };

/** `unknown` is for a result that was stored without its status. */
export type Outcome = 'ok' | 'failed' | 'refused' | 'stopped' | 'unknown';

export function outcomeOf({ call_status, is_refused }: Item): Outcome {
  if (call_status === 'ok') return 'ok';
  if (is_refused) return 'refused';
  return call_status === 'error' ? 'failed' : call_status === 'cancelled' ? 'stopped' : 'unknown';
}

const wordsOfRefusal = (by: string) => (by === 'policy' ? 'Denied by policy' : `Declined ${PLACES[by] ?? ''}`.trim());

const STAGES = {
  unknown: 'No result yet',
  not_started: 'Not started',
  waiting: 'Waiting',
  started: 'Started',
  running: 'Running',
  finished: 'Finished',
};

export const wordsOfStanding = ({ stage, decided_by }: Omit<CallStanding, 'call_id'>) =>
  stage === 'refused' ? wordsOfRefusal(decided_by) : STAGES[stage];

/** How a call went and who decided on it, such as "Failed · approved on the web". */
export function wordsOfResult(result: Item): string {
  const { decided_by: by, is_refused } = result;
  const outcome = outcomeOf(result);
  if (outcome === 'refused') return wordsOfRefusal(by);
  const consent = by === 'grant' ? 'always allowed' : !is_refused && PLACES[by] && `approved ${PLACES[by]}`;
  return [{ ok: 'Done', failed: 'Failed', stopped: 'Stopped', unknown: '' }[outcome], consent]
    .filter(Boolean)
    .join(' · ');
}
