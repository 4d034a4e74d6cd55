import type { Bridge } from '../bridge/bridge.ts';
import { readUserConfig } from '../config/user-config.ts';
import type { Command } from '../core/commands.ts';
import type { Caller } from '../lifecycle/caller.ts';
import { timeLimitOf } from '../lifecycle/caller.ts';
import { profileOf } from '../lifecycle/profile.ts';
import { resumeSession } from '../lifecycle/resume/resume.ts';
import { callDaemon } from '../lifecycle/steer/daemon-call.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { withinWidestMode } from './launch-args.ts';

const QUEUED_WITHIN_SECONDS = 60;

/**
 * Omnigent binds a side chat to its source's runner. The source's daemon calls this to give it a session of its own,
 * from the source's profile. Resolves to a function that passes a command on to that session.
 */
export async function startSideChat(remote: RemoteSession, source: Bridge, caller: Caller) {
  const { env } = caller;
  const profile = withinWidestMode(profileOf(source, env), { ...readUserConfig(env).host, env });
  const request = { server: profile.server, args: [], profile, envSource: profile.env_source };
  // A daemon never takes a session from a runner that is online.
  await remote.update({ runner_id: '' });
  const { bridge } = await resumeSession({ id: remote.id }, request, caller);
  return (command: Command) =>
    callDaemon(bridge, command, { ...caller, timeLimit: timeLimitOf(QUEUED_WITHIN_SECONDS) });
}
