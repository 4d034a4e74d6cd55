import { Failure } from '../../base/failure.ts';
import { replaceFile } from '../../base/files.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { QwenProcess } from '../../qwen/launch/process.ts';
import { followLogin } from '../../qwen/launch/login.ts';
import { notify, type Caller } from '../caller.ts';
import { ensureDaemon } from '../daemon.ts';
import { shownLink } from '../../omnigent/sessions/link.ts';
import type { LaunchRequest } from '../start/request.ts';

/** Joins a session whose qwen runs, and brings back its tmux socket and its daemon where they are missing. */
export async function rejoin(
  bridge: Bridge,
  { args, host, resultSchema, isOneTurn }: LaunchRequest,
  caller: Caller,
): Promise<void> {
  const qwen = new QwenProcess(bridge, caller.env);
  if (resultSchema)
    throw new Failure(
      'usage',
      '--json-schema cannot be given to a qwen that runs already.',
      'Stop the session first, or add --fork-session.',
    );
  const launch = required(bridge.launch);
  if (launch.for_guests && !isOneTurn && !host) bridge.launch.write({ ...launch, for_guests: undefined });
  await qwen.restoreSocket();
  // The daemon opens its tunnel anew when it finds another secret.
  if (host) replaceFile(bridge.secret, host.tunnelSecret);
  else followLogin(bridge, qwen.socketDir, caller.env);
  await ensureDaemon(bridge, caller);
  const session = required(bridge.session);
  // The ticket in the status line's link may be used up.
  const link = session.built_in && (await shownLink(session, caller).catch(() => undefined));
  // A tmux that does not answer is reported by whatever needs it next.
  if (link) await qwen.tmux.showLink(link).catch(() => {});
  if (args.length > 0)
    notify(caller, 'options_ignored', "The session is running already, so qwen's options were not applied.");
}
