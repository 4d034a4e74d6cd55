import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { MAX_ATTACHED_BYTES, MAX_BODY_BYTES } from '../../wire/api.ts';
import { Refusal } from '../refusal.ts';

/** An event may be a message, with its attachments in base64. */
const MAX_EVENT_BYTES = MAX_BODY_BYTES + (MAX_ATTACHED_BYTES * 4) / 3;

export const limitBody: MiddlewareHandler = (context, next) => {
  const maxSize = context.req.path.endsWith('/events') ? MAX_EVENT_BYTES : MAX_BODY_BYTES;
  const onError = () => Promise.reject(new Refusal(413, 'too_large', `A body may have ${maxSize / 2 ** 20} MiB.`));
  return bodyLimit({ maxSize, onError })(context, next);
};

/** A request's JSON. A body that is not JSON, or does not fit, is answered with a 400. */
export async function bodyOf<T>(context: Context, schema: { parse(value: unknown): T }): Promise<T> {
  const body: unknown = await context.req
    .json()
    .catch(() => Promise.reject(new Refusal(400, 'invalid_input', 'The body is not JSON.')));
  return schema.parse(body);
}
