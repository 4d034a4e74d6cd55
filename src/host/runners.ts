import type { Env } from '../base/environment.ts';
import { Failure } from '../base/failure.ts';
import { readText } from '../base/files.ts';
import { Bridge } from '../bridge/bridge.ts';
import type { HostFiles } from '../bridge/host-files.ts';
import type { Client } from '../omnigent/http/client.ts';
import { labelledRunnerOf, runnerIdOf } from '../omnigent/sessions/identity.ts';
import { RemoteSession } from '../omnigent/sessions/remote.ts';
import { HARNESS, SessionId } from '../wire/api.ts';
import type { HostRequestOf } from '../wire/host-frames.ts';
import type { HostSetting } from './setting.ts';

interface Parts {
  files: HostFiles;
  client: Client;
  env: Env;
  setting(): Promise<HostSetting>;
  /** For a launch that fails after it was accepted. */
  exited(runnerId: string, error: unknown): void;
}

/**
 * Starts, finds and stops sessions by the ids of their runners. All that lasts is on disk, so a session that a terminal
 * or an earlier host started is served alike.
 */
export class HostedRunners {
  /** The launches under way, oldest first. Those of one session run one after another. */
  private readonly launching = new Map<string, { sessionId: string; done: Promise<unknown> }>();

  constructor(private readonly parts: Parts) {}

  /** Resolves once the launch is accepted. The server waits only a few seconds for that. */
  async launch(request: HostRequestOf<'launch_runner'>) {
    const sessionId = SessionId.safeParse(request.session_id?.replace(/^conv_/, '')).data;
    if (!sessionId || (request.harness ?? HARNESS) !== HARNESS)
      throw new Failure('usage', 'This host runs only Qwen Code.', 'Choose that agent, or another host.');
    const runner_id = runnerIdOf(request.binding_token);
    const earlier = this.launchesOf(sessionId);
    const prepared = this.prepare(sessionId, request);
    const done = Promise.all([prepared, ...earlier]).then(
      ([start]) => start?.().catch((error: unknown) => this.parts.exited(runner_id, error)),
      () => {},
    );
    this.launching.set(runner_id, { sessionId, done: done.finally(() => this.launching.delete(runner_id)) });
    await prepared;
    return { status: 'launched', runner_id };
  }

  status({ runner_id }: HostRequestOf<'runner_status'>) {
    const bridge = this.find(runner_id);
    // The server is to wake one that is ending, and not wait for it.
    const isAlive = this.launching.has(runner_id) || (bridge?.daemon.isAlive() && !bridge.isAskedToStop);
    return { status: isAlive ? 'alive' : 'unknown' };
  }

  /** A wake is followed at once by a stop of the earlier runner, whose session may be the very one that is wanted. */
  async stop({ runner_id }: HostRequestOf<'stop_runner'>) {
    const sessionId = this.launching.get(runner_id)?.sessionId ?? this.find(runner_id)?.session.read()?.id;
    await this.launched(sessionId);
    const bridge = this.find(runner_id);
    if (bridge) await (await import('./launch.ts')).stopBridge(bridge, this.parts.env);
    return { status: 'stopped' };
  }

  /** Resolves once the launches of this session that were accepted have run. */
  async launched(sessionId: string | undefined): Promise<void> {
    await Promise.all(this.launchesOf(sessionId));
  }

  private async prepare(sessionId: string, { binding_token, workspace }: HostRequestOf<'launch_runner'>) {
    const starting = [...this.launching.values()].map((launch) => launch.sessionId);
    const remote = new RemoteSession(this.parts.client, sessionId);
    const snapshot = await remote.snapshot();
    if (this.parts.files.isClaimed(labelledRunnerOf(snapshot) ?? '')) return undefined;
    const { prepareLaunch } = await import('./launch.ts');
    return prepareLaunch(
      { remote, snapshot, workspace, tunnelSecret: binding_token, starting },
      await this.parts.setting(),
    );
  }

  private launchesOf(sessionId: string | undefined): Promise<unknown>[] {
    return [...this.launching.values()].filter((launch) => launch.sessionId === sessionId).map(({ done }) => done);
  }

  /** A session has its secret only while it runs. */
  private find(runnerId: string): Bridge | undefined {
    return Bridge.list(this.parts.env).find((bridge) => runnerIdOf(readText(bridge.secret) ?? '') === runnerId);
  }
}
