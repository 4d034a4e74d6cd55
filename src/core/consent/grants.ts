// A grant is a person's consent, given ahead. It never stands in for a policy's verdict or answers its question.
import type { SessionState } from '../state.ts';
import type { Cover, Grant } from '../values.ts';
import type { Step } from './check.ts';
import type { Decision, GateRequest } from './decisions.ts';
import { notePassed, takePassed } from './passed.ts';

const keyOf = (cover: Cover) => JSON.stringify(cover, ['kind', 'tool', 'command', 'folder']);

export function grantFor({ grants }: SessionState, cover: Cover | undefined): Grant | undefined {
  return cover && grants.find(({ covers }) => keyOf(covers) === keyOf(cover));
}

/** Waives qwen's own prompt where the policy has no opinion and a grant covers the call, and journals that use. */
export function withGrant({ gate, session, effects }: Step, request: GateRequest, decision: Decision): Decision {
  const { moment, subject, callId, cover } = request;
  const use = (grant_id: string | undefined) => {
    if (grant_id && callId)
      effects.push({ type: 'record', events: [{ type: 'grant_used', grant_id, call_id: callId }] });
  };
  if (moment === 'run' && gate.firstHook === 'consent') use(takePassed(gate, subject)?.grant_id);
  const grant = moment === 'consent' && decision.action === 'pass' && grantFor(session, cover);
  if (!grant) return decision;
  if (gate.firstHook === 'run') use(grant.grant_id);
  else notePassed(gate, { subject, grant_id: grant.grant_id });
  return { action: 'waive' };
}

/** Follows "Always allow". */
export function wordsFor(cover: Cover): string {
  if (cover.kind === 'command') return `the command \`${cover.command}\`, word for word, in ${cover.folder}`;
  return cover.kind === 'edits' ? `all edits of files inside ${cover.folder}` : `every call of ${cover.tool}`;
}

export const listGrants = ({ grants }: SessionState) =>
  grants.map((grant) => ({ ...grant, description: wordsFor(grant.covers) }));
