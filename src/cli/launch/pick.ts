import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { excerpt, printable } from '../../base/text.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { clientFor } from '../../omnigent/credentials.ts';
import { isInUse } from '../../omnigent/holder.ts';
import { listSessions, RemoteSession } from '../../omnigent/sessions.ts';
import type { Snapshot } from '../../wire/api.ts';
import type { Reference } from '../lookup.ts';
import { age } from '../output.ts';
import { chooseServer } from '../server-choice.ts';
import { isOver, viewsOf } from '../view.ts';

interface Candidate extends Reference {
  title?: string | null;
  workspace?: string | null;
  updatedAt: number;
  state: string;
}

const Health = z.object({ sessions: z.record(z.string(), z.object({ runner_online: z.boolean().nullish() })) });

type Listed = Snapshot & { inUse: boolean };

/** The server's list does not say whose runner is online, so that takes a second request. */
async function serverSessions(named: string | undefined): Promise<Listed[]> {
  const client = clientFor(await chooseServer(named));
  const sessions = await listSessions(client);
  if (sessions.length === 0) return [];
  const path = `/health?session_ids=${sessions.map(({ id }) => id).join()}`;
  const health = await client.request('GET', path, Health, { timeoutMs: 5000 });
  return Promise.all(
    sessions.map(async (session) => {
      const inUse = isInUse(new RemoteSession(client, session.id), { ...session, ...health.sessions[session.id] });
      // An online runner that gives no answer may well have a qwen.
      return { ...session, inUse: await inUse.catch(() => true) };
    }),
  );
}

const stateOnServer = (session: Listed | undefined) => (session?.inUse ? 'live elsewhere' : 'ended');

/** This machine's sessions and the server's, the newest first. Without the server, the local ones still resume or attach. */
async function candidates(named: string | undefined): Promise<Candidate[]> {
  const only = named === undefined ? undefined : (await chooseServer(named)).server;
  const local = viewsOf(Bridge.list()).filter(({ server }) => only === undefined || server === only);
  const remote = await serverSessions(named).catch((error: unknown) => {
    if (local.length === 0) throw error;
    return [];
  });
  const onServer = new Map(remote.map((session) => [session.id, session]));
  return [
    ...local.map(({ id, title, workspace, updated_at, status }) => ({
      id,
      title: onServer.get(id)?.title ?? title,
      workspace,
      updatedAt: updated_at,
      state: isOver(status) ? stateOnServer(onServer.get(id)) : 'live',
    })),
    ...remote
      .filter(({ id }) => !local.some((session) => session.id === id))
      .map((session) => ({
        id: session.id,
        title: session.title,
        workspace: session.workspace,
        updatedAt: session.updated_at ?? 0,
        state: stateOnServer(session),
      })),
  ].sort((a, b) => b.updatedAt - a.updatedAt);
}

export async function latestHere(server: string | undefined): Promise<Reference> {
  const latest = (await candidates(server)).find(({ workspace }) => workspace === process.cwd());
  if (latest) return latest;
  throw new Failure('no_session', 'This folder has no session to continue.', 'Start one with `omni-qwen`.');
}

export async function pickSession(server: string | undefined): Promise<Reference> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new Failure('usage', 'The session picker needs a terminal.', 'Give --resume an id from `omni-qwen ls`.');
  }
  const sessions = await candidates(server);
  if (sessions.length === 0)
    throw new Failure('no_session', 'There is no session to resume.', 'Start one with `omni-qwen`.');
  const { select, isCancel } = await import('@clack/prompts');
  const options = sessions.map(({ id, title, workspace, updatedAt, state }) => ({
    value: id,
    label: printable([excerpt(title || '(no title)', 40), workspace ?? 'no folder', age(updatedAt), state].join(' · ')),
  }));
  const id = await select({ message: 'Resume which session?', options, maxItems: 15, output: process.stderr });
  if (isCancel(id)) throw new Failure('interrupted', 'No session was picked.', 'Nothing was started.');
  return { id };
}
