import type { MiddlewareHandler } from 'hono';
import * as z from 'zod';
import { SessionId } from '../../wire/api.ts';
import { Receipts } from '../sessions/receipts.ts';
import type { Sessions } from '../sessions/registry.ts';
import { bodyOf } from './body.ts';

/** Ours alone: the sender of a start may choose the session's id, and can then send the start again. */
export const StableStart = z.object({ stable_id: z.optional(SessionId) });

/** Gives a start that comes again the first one's answer. After a restart, the stored session is that answer. */
export function startOnce(sessions: Sessions): MiddlewareHandler {
  const receipts = new Receipts<Response>(() => false);
  return async (context, next) => {
    const { stable_id: id } = await bodyOf(context, StableStart);
    if (!id) return next();
    const answer = await receipts.once(id, async () => {
      if (sessions.hasHad(id)) return context.json(sessions.get(id).snapshot(), 201);
      await next();
      return context.res.clone();
    });
    return answer.clone();
  };
}
