import { hostname } from 'node:os';
import type { Env } from '../base/environment.ts';
import { createLifeline } from '../base/process/supervisor.ts';
import { required } from '../bridge/bridge.ts';
import type { HostFiles } from '../bridge/host-files.ts';
import { clientFor } from '../omnigent/auth/credentials.ts';
import type { Client } from '../omnigent/http/client.ts';
import type { Link } from '../omnigent/tunnel/link.ts';
import { Tunnel } from '../omnigent/tunnel/tunnel.ts';
import { Agent, API_VERSION, HARNESS, listOf } from '../wire/api.ts';
import { AnyHostRequest, type HostFrame } from '../wire/host-frames.ts';
import { readInbox } from './inbox.ts';
import { answerRequest, wordsOf } from './requests.ts';
import { HostedRunners } from './runners.ts';

/** A new id under a name that the server knows replaces that host, so the name has a part of the id. */
export const hostNameOf = (id: string) => `${hostname()} (omni-qwen ${id.slice(0, 4)})`;

/** Omnigent's page greys out only the agents whose harness is denied in so many words. */
async function denyOtherHarnesses(client: Client, link: Link<HostFrame>): Promise<void> {
  const { data } = await client.request('GET', '/v1/agents?limit=1000', listOf(Agent));
  const others = data.filter(({ harness }) => harness).map(({ harness }) => [harness, false] as const);
  link.send({
    kind: 'host.harness_readiness',
    configured_harnesses: { ...Object.fromEntries(others), [HARNESS]: true },
  });
}

/**
 * Serves the server's requests, through any outage, until `close`. The caller holds the host's lifeline.
 * `isGiven` says that the user started this process from a shell, so that `env` is meant for new sessions.
 */
export async function openHost(files: HostFiles, env: Env, isGiven: boolean): Promise<{ close(): Promise<void> }> {
  await createLifeline(files.inbox, env);
  const entrusted = readInbox(files);
  const record = required(files.record);
  const client = clientFor(record, env);
  let current: Link<HostFrame> | undefined;
  const setting = async () => (await import('./setting.ts')).readSetting(record, { env, isGiven, entrusted });
  const exited = (runner_id: string, error: unknown) =>
    current?.send({ kind: 'host.runner_exited', runner_id, error: wordsOf(error) });
  const runners = new HostedRunners({ files, client, env, setting, exited });
  const show = (link: typeof current) => {
    current = link;
    files.status.write({ version: 1, pid: process.pid, is_connected: link !== undefined });
  };
  show(undefined);

  const hello: HostFrame = {
    kind: 'host.hello',
    version: API_VERSION,
    frame_protocol_version: 1,
    name: hostNameOf(record.id),
    configured_harnesses: { [HARNESS]: true },
  };
  return new Tunnel<{ kind: string; request_id: string }, HostFrame>(client, {
    path: `/v1/hosts/${record.id}/tunnel`,
    hello,
    incoming: AnyHostRequest,
  })
    .on('open', (link) => {
      // The server has the hello by the time that this is answered. Without the list, a launch is still checked.
      void denyOtherHarnesses(client, link)
        .catch(() => {})
        .then(() => link.isOpen && show(link));
    })
    .on('down', () => current && show(undefined))
    .on(
      'frame',
      (frame, link) => void answerRequest(frame, { runners, setting, files, client }).then((reply) => link.send(reply)),
    );
}
