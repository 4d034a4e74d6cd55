import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { parseJson } from '../../base/files.ts';
import type { PolicyResult } from '../../wire/api.ts';
import { CallCard } from '../../wire/cards.ts';
import { Refusal } from '../refusal.ts';
import { judge, type Subject } from '../../built-in/rules/judge.ts';
import { loadRules, type Rule } from '../../built-in/rules/load.ts';
import type { Session } from './session.ts';
import { newId } from '../store/store.ts';

const Arguments = z.record(z.string(), z.unknown());
const Call = z.object({ name: z.string(), arguments: Arguments });
/** `spellings` has the call's arguments again, with their path as it was given. Nobody is asked if it is `unattended`. */
const OnCall = z.object({ spellings: z.array(Arguments).default([]), unattended: z.boolean().default(false) });

export const PolicyRequest = z.object({
  _omnigent_elicitation_id: z.string().default(() => `elicit_evaluate_${newId()}`),
  event: z.discriminatedUnion('type', [
    OnCall.extend({ type: z.literal('PHASE_TOOL_CALL'), data: Call }),
    z.object({ type: z.literal('PHASE_REQUEST'), data: z.object({ text: z.string() }) }),
    OnCall.extend({ type: z.literal('PHASE_TOOL_RESULT'), data: z.object({ result: z.string() }), request_data: Call }),
  ]),
});
type PolicyRequest = z.infer<typeof PolicyRequest>;

function subjectOf({ event }: PolicyRequest): Subject & { shown: string } {
  if (event.type === 'PHASE_REQUEST')
    return { on: 'prompt', tool: '', input: {}, text: event.data.text, shown: event.data.text };
  if (event.type === 'PHASE_TOOL_RESULT') {
    const { name: tool, arguments: input } = event.request_data;
    return { on: 'result', tool, input, text: event.data.result, shown: '' };
  }
  const { name, arguments: input } = event.data;
  const shown =
    name === 'Bash' && typeof input.command === 'string' ? input.command : JSON.stringify(event.data, null, 2);
  return { on: 'call', tool: name, input, shown };
}

/** The rules are read for each request, so that an edit holds at once. A question is held until it is answered. */
export async function evaluate(
  session: Session,
  rulesPath: string,
  request: PolicyRequest,
  signal: AbortSignal,
): Promise<PolicyResult> {
  const { shown, ...subject } = subjectOf(request);
  const { spellings = [], unattended = false } = 'spellings' in request.event ? request.event : {};
  const { action, reason } = judge(readRules(rulesPath), { ...subject, spellings, isUnattended: unattended });
  if (action === 'allow') return { result: 'POLICY_ACTION_ALLOW' };
  if (action === 'deny') return { result: 'POLICY_ACTION_DENY', reason };

  const elicitation_id = request._omnigent_elicitation_id;
  const call = subject.on === 'call' ? await describeCall(session, elicitation_id) : undefined;
  const card = { content_preview: shown, ...call, call_summary: call?.message, message: reason };
  const answer = session.cards.ask(
    elicitation_id,
    { ...card, kind: call?.kind ?? 'policy', policy_name: 'rules' },
    signal,
  );
  void session.tellRunner({ type: 'cost_approval_popup', elicitation_id, message: reason });
  const verdict = await answer;
  return verdict?.action === 'accept'
    ? { result: 'POLICY_ACTION_ALLOW' }
    : { result: 'POLICY_ACTION_DENY', reason, objection: verdict?.reason };
}

/** Only the runner knows the tool, and has the file that an edit changes. */
async function describeCall(session: Session, elicitation_id: string): Promise<CallCard | undefined> {
  return parseJson(CallCard, (await session.tellRunner({ type: 'describe_call', elicitation_id }))?.body.toString());
}

function readRules(path: string): Rule[] {
  try {
    return loadRules(path);
  } catch (error) {
    throw error instanceof Failure ? new Refusal(409, 'broken_rules', `${error.message} ${error.hint}`) : error;
  }
}
