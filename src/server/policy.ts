import * as z from 'zod';
import { Failure } from '../base/failure.ts';
import { Refusal } from './refusal.ts';
import { findRule, loadRules, type Rule } from './rules.ts';
import type { Session } from './session.ts';
import { newId } from './store.ts';

const Call = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) });

export const PolicyRequest = z.object({
  _omnigent_elicitation_id: z.string().default(() => `elicit_evaluate_${newId()}`),
  event: z.discriminatedUnion('type', [
    z.object({ type: z.literal('PHASE_TOOL_CALL'), data: Call }),
    z.object({ type: z.literal('PHASE_REQUEST'), data: z.object({ text: z.string() }) }),
    z.object({ type: z.literal('PHASE_TOOL_RESULT'), data: z.object({ result: z.string() }), request_data: Call }),
  ]),
});
type PolicyRequest = z.infer<typeof PolicyRequest>;

function subjectOf({ event }: PolicyRequest): { on: Rule['on']; tool: string; content: unknown; shown: string } {
  if (event.type === 'PHASE_REQUEST') return { on: 'prompt', tool: '', content: event.data, shown: event.data.text };
  if (event.type === 'PHASE_TOOL_RESULT')
    return { on: 'result', tool: event.request_data.name, content: event.data, shown: '' };
  const { name, arguments: input } = event.data;
  const shown =
    name === 'Bash' && typeof input.command === 'string' ? input.command : JSON.stringify(event.data, null, 2);
  return { on: 'call', tool: name, content: input, shown };
}

/** The rules are read for each request, so that an edit holds at once. A question is held until it is answered. */
export async function evaluate(session: Session, rulesPath: string, request: PolicyRequest, signal: AbortSignal) {
  const { on, tool, content, shown } = subjectOf(request);
  const rule = findRule(readRules(rulesPath), on, tool, content);
  if (!rule || rule.action === 'allow') return { result: 'POLICY_ACTION_ALLOW' };
  const { reason } = rule;
  if (rule.action === 'deny' || on === 'result') return { result: 'POLICY_ACTION_DENY', reason };

  const elicitation_id = request._omnigent_elicitation_id;
  const answer = session.cards.ask(
    elicitation_id,
    { message: reason, content_preview: shown, policy_name: 'rules' },
    signal,
  );
  void session.tellRunner({ type: 'cost_approval_popup', elicitation_id, message: reason });
  return (await answer)?.action === 'accept'
    ? { result: 'POLICY_ACTION_ALLOW' }
    : { result: 'POLICY_ACTION_DENY', reason };
}

function readRules(path: string): Rule[] {
  try {
    return loadRules(path);
  } catch (error) {
    throw error instanceof Failure ? new Refusal(409, 'broken_rules', `${error.message} ${error.hint}`) : error;
  }
}
