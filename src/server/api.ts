import { Hono, type Context } from 'hono';
import * as z from 'zod';
import { AGENT_NAME, MAX_EVENTS_PER_POST, MAX_TITLE_LENGTH, Verdict, WireEvent } from '../wire/api.ts';
import { applyControl, isControl } from './controls.ts';
import { liveStream } from './live.ts';
import { applyReport } from './mirror.ts';
import { evaluate, PolicyRequest } from './policy.ts';
import { Refusal } from './refusal.ts';
import type { Sessions } from './session.ts';
import { epochSeconds, newId, StoredSession } from './store.ts';

const Title = z.string().refine((title) => [...title].length <= MAX_TITLE_LENGTH, 'The title is too long.');
const Creation = z.object({ workspace: z.string().optional(), title: Title.optional() });
const Change = z
  .object({
    title: Title,
    runner_id: z.string(),
    external_session_id: z.string(),
    labels: z.record(z.string(), z.string()),
  })
  .partial();
const Page = z.object({ limit: z.coerce.number().int().min(1).max(1000).default(100), after: z.string().optional() });
const Card = z.object({
  elicitation_id: z.string(),
  message: z.string(),
  content_preview: z.string().optional(),
  policy_name: z.string().optional(),
  ask_user_question: z.unknown().optional(),
});
const Events = z.union([WireEvent, z.array(WireEvent).min(1).max(MAX_EVENTS_PER_POST)]);

async function bodyOf<T>(context: Context, schema: z.ZodType<T>): Promise<T> {
  const body: unknown = await context.req
    .json()
    .catch(() => Promise.reject(new Refusal(400, 'invalid_input', 'The body is not JSON.')));
  return schema.parse(body);
}

function listOf(found: { id: string }[], limit: number) {
  const data = found.slice(0, limit);
  return { object: 'list', data, last_id: data.at(-1)?.id ?? null, has_more: found.length > limit };
}

/** The part of Omnigent's `/v1` that omni-qwen and the page use. */
export function api(sessions: Sessions, rulesPath: string): Hono {
  const app = new Hono();
  const sessionOf = (context: Context) => sessions.get(context.req.param('id') ?? '');

  app.get('/agents', (context) => context.json({ data: [{ id: AGENT_NAME, name: AGENT_NAME }] }));

  app.post('/sessions', async (context) => {
    const now = epochSeconds();
    const fields = StoredSession.parse({
      ...(await bodyOf(context, Creation)),
      id: newId(),
      created_at: now,
      updated_at: now,
    });
    sessions.store.save(fields);
    return context.json(sessions.get(fields.id).snapshot(), 201);
  });

  app.get('/sessions', (context) => {
    const { limit } = Page.parse(context.req.query());
    return context.json(
      listOf(
        sessions.list(limit + 1).map((session) => ({ id: session.id, ...session.snapshot() })),
        limit,
      ),
    );
  });

  app.get('/sessions/:id', (context) => context.json(sessionOf(context).snapshot()));

  app.patch('/sessions/:id', async (context) => {
    const change = await bodyOf(context, Change);
    const session = sessionOf(context);
    session.update({ ...change, labels: { ...session.fields.labels, ...change.labels } });
    return context.json(session.snapshot());
  });

  app.delete('/sessions/:id', async (context) => {
    await sessions.delete(sessionOf(context));
    return context.json({ deleted: true });
  });

  app.get('/sessions/:id/items', (context) => {
    const { limit, after } = Page.parse(context.req.query());
    const items = sessions.store.items(sessionOf(context).id, limit + 1, after);
    if (!items) throw new Refusal(400, 'stale_cursor', '"after" names no item.');
    return context.json(listOf(items, limit));
  });

  app.get('/sessions/:id/stream', (context) => liveStream(context, sessionOf(context)));

  app.post('/sessions/:id/events', async (context) => {
    const body = await bodyOf(context, Events);
    const session = sessionOf(context);
    if (!Array.isArray(body) && isControl(body)) await applyControl(session, body, rulesPath, context.req.raw.signal);
    else sessions.store.transaction(() => [body].flat().forEach((event) => applyReport(session, event)));
    const acknowledgement = { queued: false };
    return context.json(Array.isArray(body) ? body.map(() => acknowledgement) : acknowledgement, 202);
  });

  app.post('/sessions/:id/hooks/native-permission-request', async (context) => {
    const { elicitation_id, ...params } = await bodyOf(context, Card);
    const verdict = await sessionOf(context).cards.ask(elicitation_id, params, context.req.raw.signal);
    return verdict ? context.json(verdict) : context.body(null, 200);
  });

  app.post('/sessions/:id/policies/evaluate', async (context) => {
    const request = await bodyOf(context, PolicyRequest);
    return context.json(await evaluate(sessionOf(context), rulesPath, request, context.req.raw.signal));
  });

  app.get('/sessions/:id/elicitations/:card', (context) => {
    const card = sessionOf(context)
      .cards.list()
      .find(({ elicitation_id }) => elicitation_id === context.req.param('card'));
    return context.json(card ? { status: 'pending', ...card.params } : { status: 'resolved' });
  });

  app.post('/sessions/:id/elicitations/:card/resolve', async (context) => {
    const verdict = await bodyOf(context, Verdict);
    sessionOf(context).cards.answer(context.req.param('card'), verdict);
    return context.json({ queued: false }, 202);
  });

  return app;
}
