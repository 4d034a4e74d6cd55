import { HostFiles } from '../../bridge/host-files.ts';
import type { ServerChoice } from '../../bridge/records.ts';
import { isRefusal, type Client } from '../../omnigent/http/client.ts';
import { runnerIdOf, runnerLabel } from '../../omnigent/sessions/identity.ts';
import { createRemoteSession } from '../../omnigent/sessions/remote.ts';
import type { Snapshot } from '../../wire/api.ts';

/**
 * Creates a session on the server. While our host is up it is created as that host's, since Omnigent wakes no other,
 * and cannot be told a host later. The built-in server wakes any.
 */
export async function registerSession(
  client: Client,
  choice: ServerChoice,
  { tunnelSecret, ...fields }: { workspace: string; title?: string; tunnelSecret: string },
): Promise<Snapshot> {
  const host = HostFiles.of(choice, client.env);
  const host_id = choice.built_in ? undefined : host.onlineId;
  if (!host_id) return createRemoteSession(client, fields);
  const hosted = () => createRemoteSession(client, { ...fields, host_id, labels: runnerLabel(tunnelSecret) });
  return host.whileClaiming(runnerIdOf(tunnelSecret), fields.workspace, hosted).catch((error: unknown) => {
    // The host has just gone.
    if (!isRefusal(error)) throw error;
    return createRemoteSession(client, fields);
  });
}
