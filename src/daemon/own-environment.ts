import { statSync } from 'node:fs';
import { Job } from '../base/timing.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import { HostFiles } from '../bridge/host-files.ts';
import { entrust } from '../host/inbox.ts';
import { loginAgentOf } from '../qwen/launch/ssh-agent.ts';
import type { Log } from './log.ts';

/**
 * Gives the session's environment to each host that comes up, which holds it in memory for a wake or a fork.
 * Call the returned function now and then.
 */
export function shareEnvironment(bridge: Bridge, log: Log): () => void {
  const session = required(bridge.session);
  const host = HostFiles.of(session, process.env);
  let told: string | undefined;
  const job = new Job(
    async () => {
      const SSH_AUTH_SOCK = loginAgentOf(bridge);
      const news = `${statSync(host.status.path, { throwIfNoEntry: false })?.mtimeMs} ${SSH_AUTH_SOCK}`;
      if (news !== told) await entrust(host, { id: session.id, env: { ...process.env, SSH_AUTH_SOCK } });
      told = news;
    },
    (error) => log.problem('telling the host of the environment', error),
  );
  return job.wake;
}
