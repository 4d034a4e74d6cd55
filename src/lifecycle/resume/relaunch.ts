import { copyFileSync, existsSync } from 'node:fs';
import type { Bridge } from '../../bridge/bridge.ts';
import type { ServerChoice, SessionRecord } from '../../bridge/records.ts';
import { newTunnelSecret, runnerLabel } from '../../omnigent/sessions/identity.ts';
import type { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { planBudget } from '../../qwen/budget/plan.ts';
import type { Caller } from '../caller.ts';
import { retireDaemon } from '../daemon.ts';
import { launch } from '../start/launch.ts';
import { requireProvedQwen, type ConfiguredQwen } from '../start/programs.ts';
import type { Launched, LaunchRequest } from '../start/request.ts';
import { race } from '../waits.ts';
import { carryOverArgs } from './args.ts';
import { requireOnServer } from './missing.ts';
import { planRelaunch } from './plan.ts';
import { rejoin } from './rejoin.ts';

interface Relaunch {
  remote: RemoteSession;
  choice: ServerChoice;
  /** Undefined for a session that this machine has not run. */
  stored: SessionRecord | undefined;
  qwen: ConfiguredQwen;
  request: LaunchRequest;
}

/** Starts qwen again in an ended session, unless somebody else just has. Call with the session's lock held. */
export async function relaunch(bridge: Bridge, given: Relaunch, caller: Caller): Promise<Launched> {
  const { remote, choice, stored, qwen: installed, request } = given;
  const ranHere = bridge.launch.read() !== undefined;
  if (ranHere && (await rejoin(bridge, request, caller))) return { bridge, how: 'rejoined' };
  if (ranHere) {
    await retireDaemon(bridge, caller);
    await race(caller, choice.server, requireOnServer(remote, bridge, choice, caller));
  }

  const planning = planRelaunch(remote, ranHere ? bridge : undefined, caller);
  const { workspace, title, hasIdleRunner, source, chat, takeOver } = await race(caller, choice.server, planning);
  await request.host?.checkFolder(workspace);
  const { compatibility, ...qwen } = await requireProvedQwen(installed, request.policy, { ...caller, workspace });
  const { args, ...storedArgs } = carryOverArgs(stored, request.args, caller);
  const { isUnattended } = request;
  const plan = planBudget([...installed.firstArgs, ...args], { ...caller, workspace, compatibility, isUnattended });

  const tunnelSecret = request.host?.tunnelSecret ?? newTunnelSecret();
  // The daemon never takes a session from an online runner, so an idle one is unbound first.
  const runner_id = hasIdleRunner ? '' : undefined;
  await remote.update({ title: request.title, labels: runnerLabel(tunnelSecret), runner_id });

  const session = {
    id: remote.id,
    ...choice,
    workspace,
    title: request.title ?? title,
    ...storedArgs,
    parent: request.parent ?? stored?.parent,
  };
  // What was withheld from the source's model is in the history that a fork's model gets.
  if (source && existsSync(source.verdicts)) copyFileSync(source.verdicts, bridge.verdicts);
  const settled = { session, ...plan, request, qwen, compatibility, chat, tunnelSecret, takeOver };
  await launch(bridge, settled, caller);
  return { bridge, how: 'relaunched' };
}
