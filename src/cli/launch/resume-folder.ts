import { realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { Bridge } from '../../bridge/bridge.ts';
import { isRefusal } from '../../omnigent/client.ts';
import { forkSourceOf } from '../../omnigent/identity.ts';
import { RemoteSession } from '../../omnigent/sessions.ts';
import type { Snapshot } from '../../wire/api.ts';
import { note } from '../output.ts';

const MAX_FORK_DEPTH = 10;

/** The session's own folder if this machine has it, or for a fork its source's; otherwise the current one. */
export async function chooseFolder(remote: RemoteSession, snapshot: Snapshot, stored?: string): Promise<string> {
  const own = stored ?? snapshot.workspace;
  const wanted = own ?? (await sourceFolder(remote, snapshot));
  const folder = wanted && (await folderHere(wanted));
  if (!folder) {
    const why = wanted ? `The folder ${wanted} is not on this machine` : 'The session has no folder';
    note(`${why}, so the session goes on in ${process.cwd()}`);
    return process.cwd();
  }
  if (folder !== process.cwd()) note(`Resuming in ${own ? "the session's own" : "its source's"} folder, ${folder}`);
  return folder;
}

/** qwen files its recordings under the real path. */
async function folderHere(path: string): Promise<string | undefined> {
  const found = isAbsolute(path) ? await stat(path).catch(() => undefined) : undefined;
  return found?.isDirectory() ? realpath(path) : undefined;
}

async function sourceFolder(remote: RemoteSession, fork: Snapshot, depth = 0): Promise<string | undefined> {
  const id = forkSourceOf(fork);
  if (!id || depth === MAX_FORK_DEPTH) return undefined;
  const stored = Bridge.list(id)[0]?.session.read();
  if (stored) return stored.workspace;
  const source = await new RemoteSession(remote.client, id).snapshot().catch((error: unknown) => {
    // It may be deleted, or somebody else's.
    if (!isRefusal(error)) throw error;
  });
  return source ? (source.workspace ?? sourceFolder(remote, source, depth + 1)) : undefined;
}
