import * as z from 'zod';
import { messageOf } from '../../base/failure.ts';
import { Refusal } from '../refusal.ts';
import { newId } from '../store/store.ts';
import { offline, outcomeOf } from './forward.ts';
import type { Launches } from './launches.ts';
import { evaluate, PolicyRequest } from './policy.ts';
import type { Session } from './session.ts';

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('input_text'), text: z.string() }),
  z.object({ type: z.literal('input_image'), filename: z.string(), image_url: z.string().startsWith('data:') }),
  z.object({ type: z.literal('input_file'), filename: z.string(), file_data: z.string().startsWith('data:') }),
]);
const Message = z.object({
  content: z.array(Block),
  stable_id: z.string().max(64).default(newId),
  delivery: z.enum(['queue', 'now']).default('queue'),
});

export interface MessageParts {
  rulesPath: string;
  launches: Launches;
}

async function requireLeave(session: Session, text: string, id: string, rulesPath: string, signal: AbortSignal) {
  const request = PolicyRequest.parse({
    _omnigent_elicitation_id: id,
    event: { type: 'PHASE_REQUEST', data: { text } },
  });
  const { result, reason } = await evaluate(session, rulesPath, request, signal);
  if (signal.aborted) session.cards.answer(id, null);
  else if (result !== 'POLICY_ACTION_ALLOW') throw new Refusal(403, 'policy_denied', `Denied by policy: ${reason}`);
}

/** Has a message judged, wakes its session if need be, and hands it over. That goes on if its sender leaves. */
export async function sendMessage(
  session: Session,
  data: unknown,
  { rulesPath, launches }: MessageParts,
): Promise<object> {
  const { content, stable_id, delivery } = Message.parse(data);
  if (session.fields.labels['omnigent.closed'])
    throw new Refusal(409, 'closed', "A sub-agent's page is only for reading.");
  const text = content.flatMap((block) => ('text' in block ? block.text : [])).join('\n\n');
  const pending_id = `pending_${stable_id}`;
  const others = () => session.pending.filter((input) => input.pending_id !== pending_id);
  const holding = new AbortController();
  // A second try takes the first one's place.
  session.heldInputs.get(pending_id)?.abort();
  session.heldInputs.set(pending_id, holding);
  session.setPending([...others(), { pending_id, text, delivery, origin: 'web' }]);
  try {
    await requireLeave(session, text, `elicit_evaluate_${newId()}`, rulesPath, holding.signal);
    const message = { type: 'message', role: 'user', content, pending_id, delivery };
    const onHandOver = () => session.heldInputs.delete(pending_id);
    const onReturn = () => session.heldInputs.set(pending_id, holding);
    const reply = await launches
      .deliver(session, message, { signal: holding.signal, onHandOver, onReturn })
      .catch((error: unknown) => Promise.reject(offline(session, messageOf(error))));
    return holding.signal.aborted ? { cancelled: true } : outcomeOf(session, reply);
  } catch (error) {
    if (holding.signal.aborted) return { cancelled: true };
    session.heldInputs.delete(pending_id);
    session.setPending(others());
    throw error;
  }
}

/** Cancels a message that the runner has not been given yet. Undefined for any other. */
export function takeBack(session: Session, pendingId: string): { text: string } | undefined {
  const holding = session.heldInputs.get(pendingId);
  const input = session.pending.find(({ pending_id }) => pending_id === pendingId);
  if (!holding || !input) return undefined;
  holding.abort();
  session.heldInputs.delete(pendingId);
  session.setPending(session.pending.filter((other) => other !== input));
  return { text: input.text };
}
