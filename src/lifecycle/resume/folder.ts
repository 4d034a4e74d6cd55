import type { Env } from '../../base/environment.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { isRefusal } from '../../omnigent/http/client.ts';
import { forkSourceOf } from '../../omnigent/sessions/identity.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import type { Snapshot } from '../../wire/api.ts';
import { notify, type Caller } from '../caller.ts';
import { realFolder, requireWorkspace } from '../workspace.ts';
import { repositoryOf } from '../../qwen/worktrees.ts';

const MAX_FORK_DEPTH = 10;

/** The session's own folder if this machine has it, or for a fork its source's; otherwise the caller's workspace. */
export async function chooseFolder(
  remote: RemoteSession,
  snapshot: Snapshot,
  stored: string | undefined,
  caller: Caller,
): Promise<string> {
  const own = stored ?? snapshot.workspace;
  const wanted = own ?? (await sourceFolder(remote, snapshot, caller.env));
  // A worktree may have been removed as qwen ended.
  const folder = wanted && ((await realFolder(wanted)) ?? (await realFolder(repositoryOf(wanted) ?? '')));
  if (!folder) {
    const why = wanted ? `The folder ${wanted} is not on this machine` : 'The session has no folder';
    const workspace = await requireWorkspace(caller);
    notify(caller, 'folder_changed', `${why}, so the session goes on in ${workspace}`);
    return workspace;
  }
  if (folder !== (await realFolder(caller.workspace)))
    notify(caller, 'folder_changed', `Resuming in ${own ? "the session's own" : "its source's"} folder, ${folder}`);
  return folder;
}

/** The nearest of a fork's sources that this machine has run. */
export async function sourceBridge(remote: RemoteSession, fork: Snapshot, env: Env): Promise<Bridge | undefined> {
  for await (const source of sourcesOf(remote, fork, env)) if (source instanceof Bridge) return source;
  return undefined;
}

async function sourceFolder(remote: RemoteSession, fork: Snapshot, env: Env): Promise<string | undefined> {
  for await (const source of sourcesOf(remote, fork, env)) {
    const workspace = source instanceof Bridge ? source.session.read()?.workspace : source.workspace;
    if (workspace) return workspace;
  }
  return undefined;
}

/** A fork's source, and that one's, up to one that is stored here. */
async function* sourcesOf(
  remote: RemoteSession,
  fork: Snapshot,
  env: Env,
  depth = 0,
): AsyncGenerator<Bridge | Snapshot, void, void> {
  const id = forkSourceOf(fork);
  if (!id || depth === MAX_FORK_DEPTH) return;
  const [stored] = Bridge.list(env, id);
  if (stored) return yield stored;
  const source = await new RemoteSession(remote.client, id).snapshot().catch((error: unknown) => {
    // It may be deleted, or somebody else's.
    if (!isRefusal(error)) throw error;
  });
  if (!source) return;
  yield source;
  yield* sourcesOf(remote, source, env, depth + 1);
}
