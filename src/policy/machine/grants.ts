import type { Decision, GateRequest } from '../../core/consent/decisions.ts';
import { grantFor } from '../../core/consent/grants.ts';
import type { Step } from './check.ts';
import { notePassed, takePassed } from './passed.ts';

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
