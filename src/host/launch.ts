import { Failure, hasCode } from '../base/failure.ts';
import { Bridge } from '../bridge/bridge.ts';
import type { Caller } from '../lifecycle/caller.ts';
import { timeLimitOf } from '../lifecycle/caller.ts';
import { stopSession } from '../lifecycle/end/stop.ts';
import { findProfile, type Profile } from '../lifecycle/profile.ts';
import { resumeSession } from '../lifecycle/resume/resume.ts';
import { requirePrograms } from '../lifecycle/start/programs.ts';
import { awaitReady } from '../lifecycle/start/ready.ts';
import type { LaunchRequest } from '../lifecycle/start/request.ts';
import { isOver, viewOf } from '../lifecycle/view.ts';
import { folderOrRepository } from '../lifecycle/workspace.ts';
import { SETUP_WITHIN_SECONDS } from '../lifecycle/worktrees/reports.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import type { Snapshot } from '../wire/api.ts';
import { isSetupDue } from '../workspace/worktrees/record.ts';
import { forNewSession, forProfile } from './environments.ts';
import { launchArgsOf, withinWidestMode } from './launch-args.ts';
import type { HostSetting } from './setting.ts';
import {
  explainStall,
  tellFailure,
  tellOfLostShell,
  tellOfNarrowedMode,
  tellOfRebuiltHistory,
} from './start-reports.ts';

const READY_WITHIN_SECONDS = 300;

const isLive = (bridge: Bridge) =>
  bridge.session.read() !== undefined && !isOver(viewOf(bridge).status) && !bridge.isAskedToStop;

interface Wanted {
  remote: RemoteSession;
  snapshot: Snapshot;
  workspace: string;
  tunnelSecret: string;
  /** The sessions that are being started, and may not be on disk yet. */
  starting: string[];
}

function requireRoom({ remote, starting }: Wanted, { max_sessions, env }: HostSetting): void {
  const running = Bridge.list(env).filter((bridge) => bridge.launch.read()?.hosted && isLive(bridge));
  const others = new Set([...starting, ...running.map((bridge) => bridge.session.read()?.id)]);
  others.delete(remote.id);
  if (others.size < max_sessions) return;
  const hint = "Stop one, or raise host.max_sessions in omni-qwen's config.yaml.";
  throw new Failure('limit', `This host runs too many sessions already (${others.size}).`, hint);
}

/** The roots limit where a new session starts. One that has run here wakes where it was, and its fork starts there. */
async function placeOf({ remote, workspace }: Wanted, profile: Profile | undefined, { roots }: HostSetting) {
  const isOwn = profile?.id === remote.id;
  const checkFolder = async (chosen: string) =>
    isOwn || chosen === profile?.workspace ? chosen : roots.require(chosen);
  const folder = await checkFolder(isOwn ? profile.workspace : workspace);
  const found = (await folderOrRepository(folder)) ?? profile?.archived_worktree?.repository;
  if (!found)
    throw new Failure(
      'bad_file',
      `The folder ${folder} does not exist.`,
      'Put it back, or start a session in another one.',
    );
  return { workspace: found, checkFolder };
}

/** A session that runs is only joined, and needs none. It gets its own if that is at hand, since it may end meanwhile. */
async function environmentOf(profile: Profile | undefined, isRunning: boolean, setting: HostSetting) {
  if (!profile) return { env: await forNewSession(setting), isLost: false };
  return forProfile(profile, setting).catch((error: unknown) => {
    if (!isRunning) throw error;
    return { env: setting.env, isLost: true };
  });
}

/**
 * Makes the quick checks of a launch, and rejects with the reason if one fails. Otherwise it resolves to a function
 * that starts or wakes the session, or gives the new secret to its daemon if it still runs.
 */
export async function prepareLaunch(wanted: Wanted, setting: HostSetting): Promise<() => Promise<void>> {
  const { remote, snapshot, tunnelSecret } = wanted;
  const found = await findProfile(remote, snapshot, setting.env);
  const { workspace, checkFolder } = await placeOf(wanted, found, setting);
  const [local] = Bridge.list(setting.env, remote.id);
  const isRunning = local !== undefined && isLive(local);
  const { env, isLost } = await environmentOf(found, isRunning, setting);
  const said: string[] = [];
  let isRebuilt = false;
  const caller: Caller = {
    workspace,
    env,
    onNotice({ kind, text }) {
      if (kind === 'qwen_output' || kind === 'options_withheld') said.push(text);
      if (kind === 'history_rebuilt') isRebuilt = true;
    },
  };
  if (!isRunning) {
    requireRoom(wanted, setting);
    await requirePrograms(caller);
  }
  const isFork = found !== undefined && found.id !== remote.id;
  const profile = isFork ? withinWidestMode(found, { ...setting, env }) : undefined;
  const request: LaunchRequest = {
    server: remote.client.server,
    args: found ? [] : launchArgsOf(snapshot, { ...setting, env }),
    profile,
    envSource: found?.env_source ?? 'host',
    host: { tunnelSecret, sleepAfterMs: setting.sleep_after, checkFolder },
  };
  return async () => {
    const seconds = READY_WITHIN_SECONDS + (isSetupDue(workspace) ? SETUP_WITHIN_SECONDS : 0);
    const launched = await resumeSession({ id: remote.id }, request, caller);
    // The next launch of this session need not wait for qwen, as it finds this one's daemon.
    if (launched.how === 'rejoined') return;
    if (isRebuilt) await tellOfRebuiltHistory(remote);
    if (isLost) await tellOfLostShell(remote);
    if (profile && profile !== found) await tellOfNarrowedMode(remote, profile);
    void awaitReady(launched, { ...caller, timeLimit: timeLimitOf(seconds) })
      .then(() => explainStall(remote, launched.bridge, said, env))
      .catch((error: unknown) =>
        hasCode(error, 'session_ended', 'no_session') ? undefined : tellFailure(remote, error, said),
      );
  };
}

export async function stopBridge(bridge: Bridge, env: HostSetting['env']): Promise<void> {
  await stopSession(bridge, { workspace: '/', env });
}
