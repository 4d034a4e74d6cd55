import { Hono } from 'hono';
import * as z from 'zod';
import { Refusal } from '../refusal.ts';
import type { Sessions } from '../sessions/registry.ts';
import { bodyOf } from './body.ts';

const Answer = z
  .object({ payload: z.unknown(), refusal: z.object({ code: z.string(), message: z.string() }) })
  .partial();

/** Reviewing, undoing and finishing a session's work, which its host does. */
export function workRoutes(sessions: Sessions): Hono {
  return new Hono().post('/sessions/:id/work/:action', async (context) => {
    const { id: session_id, action } = context.req.param();
    const { host_id } = sessions.get(session_id).fields;
    const body = await bodyOf(context, z.looseObject({}));
    const reply = await sessions.hosts.ask(host_id, { kind: 'host.work', session_id, action, body });
    const { payload = {}, refusal } = Answer.parse(reply);
    if (refusal) throw new Refusal(refusal.code === 'usage' ? 400 : 409, refusal.code, refusal.message);
    return context.json(payload);
  });
}
