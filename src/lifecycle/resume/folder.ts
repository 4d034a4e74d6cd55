import type { RemoteSession } from '../../omnigent/sessions/remote.ts';
import type { Snapshot } from '../../wire/api.ts';
import { notify, type Caller } from '../caller.ts';
import { lineOf, type Profile } from '../profile.ts';
import { folderOrRepository, realFolder, requireWorkspace } from '../workspace.ts';

/** The session's own folder if this machine has it, or for a fork its source's; otherwise the caller's workspace. */
export async function chooseFolder(
  remote: RemoteSession,
  snapshot: Snapshot,
  profile: Profile | undefined,
  caller: Caller,
): Promise<string> {
  const own = folderOf(snapshot, profile);
  const wanted = own ?? profile?.workspace ?? (await sourceFolder(remote, snapshot));
  const folder = wanted && (await folderOrRepository(wanted));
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

const folderOf = ({ id, workspace }: Snapshot, profile?: Profile) =>
  profile?.id === id ? profile.workspace : workspace;

async function sourceFolder(remote: RemoteSession, fork: Snapshot): Promise<string | undefined> {
  for await (const { workspace } of lineOf(remote, fork)) if (workspace) return workspace;
  return undefined;
}
