import { withLock } from '../../base/lock.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { startSession } from '../../daemon/start.ts';
import { chatIdOf, newTunnelSecret } from '../../omnigent/identity.ts';
import { createSession, RemoteSession } from '../../omnigent/sessions.ts';
import { storableArgs } from '../../qwen/args.ts';
import { NO_TOKENS } from '../../session/values.ts';
import { removeSession } from '../lifecycle.ts';
import { shownLink } from '../link.ts';
import { chooseServer, connect } from '../server-choice.ts';
import {
  openIfWanted,
  requireLevel,
  requirePrograms,
  terminalSize,
  type Launched,
  type LaunchRequest,
} from './request.ts';

/** Creates a session for this folder and starts qwen in it. A failure leaves nothing behind. */
export async function launchNew({ server: named, title, args, policy, deadline }: LaunchRequest): Promise<Launched> {
  const { program, firstArgs, version } = await requirePrograms();
  const level = requireLevel(version, process.cwd(), policy);
  const choice = await chooseServer(named);
  const client = await deadline.race(connect(choice), choice.server);
  const workspace = process.cwd();
  const snapshot = await createSession(client, { workspace, title });
  const created = new RemoteSession(client, snapshot.id);
  let bridge: Bridge | undefined;
  try {
    deadline.check();
    const { kept, withheld } = storableArgs(args);
    const fresh = (bridge = Bridge.create(snapshot.id));
    fresh.session.write({
      version: 1,
      id: snapshot.id,
      ...choice,
      workspace,
      title: title ?? null,
      qwen_args: kept,
      withheld_args: withheld,
    });
    const link = await shownLink(choice, snapshot.id);
    const start = {
      link,
      program,
      level,
      args: [...firstArgs, ...args],
      policy,
      chat: { id: chatIdOf(snapshot), exists: false },
      size: terminalSize(),
    };
    await withLock(fresh.dir, () =>
      startSession(fresh, { ...start, tunnelSecret: newTunnelSecret(), takeOver: { usage: NO_TOKENS } }),
    );
    await openIfWanted(choice.server, snapshot.id, workspace);
    return { bridge, started: true, created };
  } catch (error) {
    if (bridge) removeSession(bridge);
    await created.delete().catch(() => {});
    throw error;
  }
}
