import * as z from 'zod';
import { parseJson } from '../base/files.ts';
import { ErrorBody, type WireEvent } from '../wire/api.ts';
import { evaluate, PolicyRequest } from './policy.ts';
import { Refusal } from './refusal.ts';
import type { Session } from './session.ts';
import { newId } from './store.ts';

const Message = z.object({
  content: z.array(z.object({ type: z.literal('input_text'), text: z.string() })),
  stable_id: z.string().max(64).default(newId),
});

export const isControl = ({ type }: WireEvent) => ['message', 'interrupt', 'stop_session'].includes(type);

/** Passes what a person did on the page to the session's runner. */
export async function applyControl(
  session: Session,
  { type, data }: WireEvent,
  rulesPath: string,
  signal: AbortSignal,
): Promise<void> {
  if (type !== 'message') return forward(session, { type });
  const { content, stable_id } = Message.parse(data);
  const text = content.map((block) => block.text).join('\n\n');
  const verdict = await evaluate(
    session,
    rulesPath,
    PolicyRequest.parse({ event: { type: 'PHASE_REQUEST', data: { text } } }),
    signal,
  );
  if (verdict.reason) throw new Refusal(403, 'policy_denied', `Denied by policy: ${verdict.reason}`);

  const pending_id = `pending_${stable_id}`;
  const others = () => session.pending.filter((input) => input.pending_id !== pending_id);
  session.setPending([...others(), { pending_id, text }]);
  await forward(session, { type, role: 'user', content, pending_id }).catch((error: unknown) => {
    session.setPending(others());
    throw error;
  });
}

async function forward(session: Session, event: object): Promise<void> {
  const reply = await session.tellRunner(event);
  if (!reply)
    throw new Refusal(502, 'runner_offline', `qwen is not connected. Resume it with: omni-qwen --resume ${session.id}`);
  if (reply.status >= 300)
    throw new Refusal(502, 'runner_refused', parseJson(ErrorBody, reply.body) ?? 'qwen refused it.');
}
