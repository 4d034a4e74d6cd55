import * as z from 'zod';
import { messageOf } from '../../base/failure.ts';
import { REFUSALS } from '../../wire/api.ts';
import { NOTICE_CODES } from '../../wire/items.ts';
import { Refusal } from '../refusal.ts';
import { newId } from '../store/store.ts';
import { forward, offline, outcomeOf } from './forward.ts';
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

type Message = z.infer<typeof Message>;

const CANCELLED = { cancelled: true };

export interface MessageParts {
  rulesPath: string;
  launches: Launches;
}

async function requireLeave(session: Session, text: string, id: string, rulesPath: string, signal: AbortSignal) {
  const request = PolicyRequest.parse({
    _omnigent_elicitation_id: id,
    event: { type: 'PHASE_REQUEST', data: { text } },
  });
  const { result, reason, objection } = await evaluate(session, rulesPath, request, signal);
  if (signal.aborted) session.cards.answer(id, null);
  else if (result !== 'POLICY_ACTION_ALLOW')
    throw new Refusal(403, 'policy_denied', objection ? `Declined: ${objection}` : `Denied by policy: ${reason}`);
}

/**
 * Has a message judged, wakes its session if need be, and hands it over. That goes on if its sender leaves.
 * It is done once for each `stable_id`: the transcript, the list of waiting messages and the runner know their own.
 */
export async function sendMessage(session: Session, data: unknown, parts: MessageParts): Promise<object> {
  const message = Message.parse(data);
  if (session.fields.labels['omnigent.closed'])
    throw new Refusal(409, 'closed', "A sub-agent's page is only for reading.");
  const id = `pending_${message.stable_id}`;
  return session.receipts.once(id, async () =>
    waiting(session, id) || session.store.itemOfInput(session.id, id) ? {} : handOver(session, id, message, parts),
  );
}

const waiting = (session: Session, id: string) => session.pending.find(({ pending_id }) => pending_id === id);
const unlist = (session: Session, id: string) =>
  session.setPending(session.pending.filter(({ pending_id }) => pending_id !== id));

async function handOver(
  session: Session,
  pending_id: string,
  { content, delivery }: Message,
  { rulesPath, launches }: MessageParts,
): Promise<object> {
  const text = content.flatMap((block) => ('text' in block ? block.text : [])).join('\n\n');
  const filenames = content.flatMap((block) => ('filename' in block ? block.filename : []));
  const holding = new AbortController();
  session.heldInputs.set(pending_id, holding);
  session.setPending([...session.pending, { pending_id, text, filenames, delivery, origin: 'web' }]);
  try {
    await requireLeave(session, text, `elicit_evaluate_${newId()}`, rulesPath, holding.signal);
    const message = { type: 'message', role: 'user', content, pending_id, delivery, needs_echo: false };
    const onHandOver = () => session.heldInputs.delete(pending_id);
    const onReturn = () => session.heldInputs.set(pending_id, holding);
    const reply = await launches
      .deliver(session, message, { signal: holding.signal, onHandOver, onReturn })
      .catch((error: unknown) => Promise.reject(offline(session, messageOf(error))));
    return holding.signal.aborted ? CANCELLED : outcomeOf(session, reply);
  } catch (error) {
    if (holding.signal.aborted) return CANCELLED;
    session.heldInputs.delete(pending_id);
    unlist(session, pending_id);
    throw error;
  }
}

/** Cancels a waiting message, and resolves to its text. One that is still on its way here is dropped when it comes. */
export async function takeBack(session: Session, id: string): Promise<object> {
  const notSent = new Refusal(409, REFUSALS.notSent, 'That message no longer waits.');
  if (session.takenBack.has(id)) throw notSent;
  const holding = session.heldInputs.get(id);
  if (holding) {
    const text = waiting(session, id)?.text;
    holding.abort();
    session.heldInputs.delete(id);
    session.takenBack.add(id);
    unlist(session, id);
    return { text };
  }
  // Also waits for a message that the runner is being handed, which it could not cancel yet.
  await session.receipts.once(id, () => Promise.resolve(CANCELLED)).catch(() => {});
  const item = session.store.itemOfInput(session.id, id);
  if (item?.code === NOTICE_CODES.messageWithdrawn) throw notSent;
  if (item) throw new Refusal(409, 'conflict', 'qwen has that message already.');
  const { runner_online, is_reconnecting } = session.snapshot();
  if (is_reconnecting) throw new Refusal(503, REFUSALS.reconnecting, 'qwen is reconnecting. Try again.');
  if (!runner_online && !waiting(session, id)) throw notSent;
  const reply = await forward(session, { type: 'cancel_input', pending_id: id });
  session.takenBack.add(id);
  return reply;
}
