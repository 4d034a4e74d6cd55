import { Hono } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Refusal } from '../refusal.ts';
import type { Sessions } from '../sessions/registry.ts';

const HOST_OPERATIONS: Record<string, string> = {
  'GET filesystem': 'list_or_read',
  'PUT filesystem': 'save',
  'GET changes': 'changes',
  'GET diff': 'diff',
  'GET search': 'search',
};
const FILE_ROUTE = /^environments\/default\/(\w+)\/?(.*)$/s;

/** A session's terminals and files. Its runner serves them, and its host the files of one that has stopped. */
export function resourceRoutes(sessions: Sessions): Hono {
  return new Hono().all('/sessions/:id/resources/:route{.+}', async (context) => {
    const { id, route } = context.req.param();
    const { method, url } = context.req;
    const { runner_id, host_id, workspace } = sessions.get(id).fields;
    const request = {
      method,
      path: `/v1/sessions/${id}/resources/${route}`,
      query_string: new URL(url).search.slice(1),
    };
    const body = await context.req.text();
    const reply = await sessions.runners.relay(runner_id, { ...request, body });
    if (reply)
      return context.body(
        new Uint8Array(reply.body),
        reply.status as ContentfulStatusCode,
        Object.fromEntries(reply.headers),
      );

    const [, part = '', path] = FILE_ROUTE.exec(route) ?? [];
    const op = HOST_OPERATIONS[`${method} ${part}`];
    if (!op || !workspace) throw new Refusal(502, 'runner_offline', 'The session is not running. A message wakes it.');
    const params = { ...context.req.query(), path, body };
    const { payload } = await sessions.hosts.ask(host_id, {
      kind: 'host.fs_request',
      op,
      workspace,
      session_id: id,
      params,
    });
    return context.json(payload ?? {});
  });
}
