import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { Server as Listener } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { WebSocketServer } from 'ws';
import * as z from 'zod';
import type { BuiltIn } from '../base/built-in.ts';
import { messageOf } from '../base/failure.ts';
import { MAX_BODY_BYTES } from '../wire/api.ts';
import { Access } from './access.ts';
import { api } from './api.ts';
import { pages } from './pages.ts';
import { Refusal } from './refusal.ts';
import { Runners } from './runners.ts';
import { Sessions } from './session.ts';
import { Store } from './store.ts';

/** The Omnigent release whose API this server speaks a part of. */
const API_VERSION = '0.19.1';

const [SELF, NONE] = [["'self'"], ["'none'"]];
const PAGE_POLICY = {
  defaultSrc: NONE,
  scriptSrc: SELF,
  styleSrc: SELF,
  connectSrc: SELF,
  imgSrc: ['data:'],
  baseUri: NONE,
  formAction: NONE,
  frameAncestors: NONE,
};

function createApp(access: Access, sessions: Sessions, rulesPath: string): Hono {
  const app = new Hono();
  const refuse = (refusal: Refusal) => Promise.reject(refusal);
  const signedOut = () =>
    refuse(new Refusal(401, 'unauthorized', 'This needs the secret of the user who runs the server.'));

  app.use(secureHeaders({ contentSecurityPolicy: PAGE_POLICY, strictTransportSecurity: false }), (context, next) => {
    context.header('cache-control', 'no-store');
    const isLocal = access.isLocal(context.req.header('host'), context.req.header('origin'));
    return isLocal ? next() : refuse(new Refusal(403, 'forbidden', 'Only this machine and this page may call.'));
  });
  app.get('/health', (context) => {
    const ids = access.mayUseApi(context.req.header('authorization'))
      ? context.req.query('session_ids')?.split(',')
      : undefined;
    const isOnline = (id: string) => sessions.runners.isOnline(sessions.store.session(id)?.runner_id ?? null);
    return context.json({
      status: 'ok',
      sessions: ids && Object.fromEntries(ids.map((id) => [id, { runner_online: isOnline(id) }])),
    });
  });
  app.route('/', pages(access, sessions.store));

  app.use((context, next) => (access.mayUseApi(context.req.header('authorization')) ? next() : signedOut()));
  app.use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: () => refuse(new Refusal(413, 'too_large', 'A body may have 10 MiB.')),
    }),
  );
  app.get('/api/version', (context) => context.json({ version: API_VERSION }));
  app.post('/auth/ticket', (context) => context.json({ ticket: access.newTicket() }));
  app.route('/v1', api(sessions, rulesPath));

  app.notFound(() => refuse(new Refusal(404, 'no_route', 'The built-in server does not have this route.')));
  app.onError((error, context) => {
    const known = error instanceof z.ZodError ? new Refusal(400, 'invalid_input', z.prettifyError(error)) : error;
    const { status, code } = known instanceof Refusal ? known : ({ status: 500, code: 'internal_error' } as const);
    return context.json({ error: { code, message: messageOf(known) } }, status);
  });
  return app;
}

/** Serves on a socket that is listening already. Resolves to a function that says how long the server has been unused. */
export async function startServer(builtIn: BuiltIn, listener: Listener | { fd: number }): Promise<() => number> {
  const store = new Store(builtIn.database);
  const access = new Access(builtIn.secret(), builtIn.address.read()?.port ?? 0, store);
  const runners = new Runners();
  const handle = getRequestListener(createApp(access, new Sessions(store, runners), builtIn.rules).fetch);
  const tunnels = new WebSocketServer({ noServer: true });
  let usedAt = Date.now();
  runners.on('change', () => (usedAt = Date.now()));

  const server = createServer((request, response) => {
    if (access.mayUseApi(request.headers.authorization)) usedAt = Date.now();
    void handle(request, response);
  });
  server.on('upgrade', (request: IncomingMessage, socket, head) => {
    const { host, origin, authorization } = request.headers;
    const runnerId = /^\/v1\/runners\/(\w+)\/tunnel$/.exec(request.url ?? '')?.[1];
    socket.on('error', () => socket.destroy());
    if (!runnerId || !access.isLocal(host, origin) || !access.isOwner(authorization))
      return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    tunnels.handleUpgrade(request, socket, head, (tunnel) => runners.accept(runnerId, tunnel));
  });
  await once(server.listen(listener), 'listening');
  return () => (runners.count > 0 ? 0 : Date.now() - usedAt);
}
