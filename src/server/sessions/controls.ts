import * as z from 'zod';
import type { WireEvent } from '../../wire/api.ts';
import type { RunnerEvent } from '../../wire/runner-events.ts';
import { forward } from './forward.ts';
import { sendMessage, takeBack, type MessageParts } from './messages.ts';
import type { Session } from './session.ts';

const Input = z.object({ pending_id: z.string() });

/** The data of each control but a message. */
const CONTROLS: Record<string, z.ZodType<Omit<RunnerEvent, 'type'>>> = {
  interrupt: z.object({}).transform(() => ({ is_stop: true })),
  send_now: Input,
  cancel_input: Input,
  revoke_grant: z.object({ grant_id: z.string() }),
  mode_change: z.object({ mode: z.string() }),
  model_change: z.object({ model: z.string() }),
};

export const isControl = ({ type }: WireEvent) =>
  ['message', 'stop_session'].includes(type) || Object.hasOwn(CONTROLS, type);

/** Passes what a person did on the page to the session's runner, and resolves to what that has to say. */
export async function applyControl(session: Session, { type, data }: WireEvent, parts: MessageParts): Promise<object> {
  if (type === 'stop_session') return parts.launches.stop(session).then(() => ({}));
  if (type === 'message') return sendMessage(session, data, parts);
  if (type === 'interrupt') session.dropHeldInputs();
  // While the session wakes, there is nothing else to stop.
  if (type === 'interrupt' && session.snapshot().is_waking) return {};
  const event = { ...CONTROLS[type]?.parse(data), type };
  return type === 'cancel_input' ? takeBack(session, event.pending_id ?? '') : forward(session, event);
}
