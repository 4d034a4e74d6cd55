import { Hono } from 'hono';
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { SlashWords } from '../../wire/host-frames.ts';
import type { Sessions } from '../sessions/registry.ts';
import { Placement, place } from '../sessions/worktrees.ts';
import { bodyOf } from './body.ts';

const FolderPage = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(1000),
  after: z.string().optional(),
});
const SkillQuery = z.object({ session_id: z.string(), host_id: z.string(), path: z.string() }).partial();

/** The routes of Omnigent's `/v1` that ask a host. */
export function hostRoutes(sessions: Sessions): Hono {
  const app = new Hono();
  const { hosts } = sessions;

  // `approval_modes` is ours alone. A host that cannot tell them says why when it is asked to start a session.
  app.get('/hosts', async (context) => {
    const withModes = async <Host extends { host_id: string }>(host: Host) => {
      const reply = await hosts.ask(host.host_id, { kind: 'host.modes' }).catch(() => undefined);
      return { ...host, approval_modes: reply?.approval_modes };
    };
    return context.json({ hosts: await Promise.all((await hosts.list()).map(withModes)) });
  });

  app.on('GET', ['/hosts/:id/filesystem', '/hosts/:id/filesystem/:path{.*}'], async (context) => {
    const named = context.req.param('path');
    const path = named === undefined ? '~' : /^[~/]/.test(named) ? named : `/${named}`;
    const page = FolderPage.parse(context.req.query());
    const listed = await hosts.ask(context.req.param('id'), { kind: 'host.list_dir', path, ...page });
    return context.json({ object: 'list', path: listed.path, data: listed.entries, has_more: listed.has_more });
  });

  app.post('/hosts/:id/directories', async (context) => {
    const wanted = await bodyOf(context, z.object({ path: z.string() }));
    const { path } = await hosts.ask(context.req.param('id'), { kind: 'host.create_dir', ...wanted });
    return context.json({ object: 'directory', path });
  });

  app.get('/hosts/:id/worktrees', async (context) => {
    const repo_path = z.string().parse(context.req.query('path'));
    const { worktrees } = await hosts.ask(context.req.param('id'), { kind: 'host.list_worktrees', repo_path });
    return context.json({ object: 'list', data: worktrees });
  });

  app.post('/hosts/:id/runners', async (context) => {
    const { session_id, ...placement } = await bodyOf(context, Placement.extend({ session_id: z.string() }));
    const session = sessions.get(session_id);
    session.update(await place(hosts, context.req.param('id'), placement));
    await sessions.launches.wake(session);
    return context.json({ runner_id: session.fields.runner_id });
  });

  app.get('/skills', async (context) => {
    const { session_id, ...asked } = SkillQuery.parse(context.req.query());
    const session = session_id ? sessions.get(session_id).fields : undefined;
    // Only its runner knows the folder that qwen has moved to.
    const reply =
      session && (await sessions.runners.request(session.runner_id, 'GET', `/v1/sessions/${session.id}/skills`));
    const path = session?.workspace ?? asked.path ?? '~';
    return context.json(
      parseJson(SlashWords, reply?.body.toString()) ??
        SlashWords.parse(await hosts.ask(session?.host_id ?? asked.host_id, { kind: 'host.skills', path, session_id })),
    );
  });

  return app;
}
