import { Failure } from '../../base/failure.ts';
import { excerpt, printable } from '../../base/text.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { Client } from '../../omnigent/client.ts';
import { listSessions } from '../../omnigent/sessions.ts';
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

/** This machine's sessions and the server's, the newest first. Without the server, the local ones still resume or attach. */
async function candidates(named: string | undefined): Promise<Candidate[]> {
  const local = viewsOf(Bridge.list());
  const listed = async () => listSessions(new Client(await chooseServer(named)));
  const remote = await listed().catch((error: unknown) => {
    if (local.length === 0) throw error;
    return [];
  });
  return [
    ...local.map(({ id, title, workspace, updated_at, status }) => ({
      id,
      title: remote.find((session) => session.id === id)?.title ?? title,
      workspace,
      updatedAt: updated_at,
      state: isOver(status) ? 'ended' : 'live',
    })),
    ...remote
      .filter(({ id }) => !local.some((session) => session.id === id))
      .map(({ id, title, workspace, updated_at }) => ({
        id,
        title,
        workspace,
        updatedAt: updated_at ?? 0,
        state: 'on the server',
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
