import { Hono, type Context } from 'hono';
import { CardRequest, Verdict } from '../../wire/cards.ts';
import { releasedCardKind } from '../../wire/released.ts';
import { bodyOf } from './body.ts';
import { evaluate, PolicyRequest } from '../sessions/policy.ts';
import type { Sessions } from '../sessions/registry.ts';

/** The routes of `/v1` that put a question to a person or to the rules, and those that answer one. */
export function cardRoutes(sessions: Sessions, rulesPath: string): Hono {
  const app = new Hono();
  const sessionOf = (context: Context) => sessions.get(context.req.param('id') ?? '');
  const askerOf = (context: Context) =>
    sessionOf(context)
      .family()
      .find(({ cards }) => cards.knows(context.req.param('card') ?? '')) ?? sessionOf(context);

  app.post('/sessions/:id/hooks/native-permission-request', async (context) => {
    const { elicitation_id, ...card } = await bodyOf(context, CardRequest);
    const params = { ...card, kind: card.kind ?? releasedCardKind(card.operation_type) };
    const verdict = await sessionOf(context).cards.ask(elicitation_id, params, context.req.raw.signal);
    return verdict ? context.json(verdict) : context.body(null, 200);
  });

  app.post('/sessions/:id/policies/evaluate', async (context) => {
    const request = await bodyOf(context, PolicyRequest);
    return context.json(await evaluate(sessionOf(context), rulesPath, request, context.req.raw.signal));
  });

  app.get('/sessions/:id/elicitations/:card', (context) => {
    const card = askerOf(context).cards.whole(context.req.param('card'));
    return context.json(card ? { status: 'pending', ...card } : { status: 'resolved' });
  });

  app.post('/sessions/:id/elicitations/:card/resolve', async (context) => {
    const verdict = await bodyOf(context, Verdict);
    askerOf(context).cards.resolve(context.req.param('card'), verdict);
    return context.json({ queued: false }, 202);
  });

  return app;
}
