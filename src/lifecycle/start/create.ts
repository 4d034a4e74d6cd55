import { withLock } from '../../base/lock.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { NO_TOKENS } from '../../core/values.ts';
import { chatIdOf, newTunnelSecret } from '../../omnigent/sessions/identity.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { planBudget } from '../../qwen/budget/plan.ts';
import { storableArgs } from '../../qwen/launch/args.ts';
import type { Caller } from '../caller.ts';
import { withServer } from '../connect.ts';
import { checkRules } from '../rules.ts';
import { chooseServer } from '../server-choice.ts';
import { requireWorkspace } from '../workspace.ts';
import { launch, type Launch } from './launch.ts';
import { requirePrograms, requireProvedQwen } from './programs.ts';
import { registerSession } from './register.ts';
import { checkRequest, type Launched, type LaunchRequest } from './request.ts';
import { undoIfAborted } from './undo.ts';

/**
 * Creates a session in the caller's workspace and starts qwen in it. Follow it with `awaitReady`, unless a
 * terminal is attached at once. A failure or an abort leaves nothing behind, here or on the server.
 */
export async function createSession(request: LaunchRequest, caller: Caller): Promise<Launched> {
  checkRequest(request);
  const workspace = await requireWorkspace(caller);
  const installed = await requirePrograms(caller);
  const { compatibility, ...qwen } = await requireProvedQwen(installed, request.policy, { ...caller, workspace });
  const { isUnattended } = request;
  const plan = planBudget([...installed.firstArgs, ...request.args], {
    ...caller,
    workspace,
    compatibility,
    isUnattended,
  });
  const choice = await chooseServer(request.server, caller);
  if (choice.built_in) await checkRules(caller);
  const { kept: qwen_args, withheld: withheld_args } = storableArgs(request.args);

  const bridge = await withServer(choice, caller, async (client) => {
    const tunnelSecret = newTunnelSecret();
    const snapshot = await registerSession(client, choice, { workspace, title: request.title, tunnelSecret });
    const settled: Launch = {
      session: { id: snapshot.id, ...choice, workspace, title: request.title ?? null, qwen_args, withheld_args },
      ...plan,
      request,
      qwen,
      compatibility,
      chat: { id: request.chat?.id ?? chatIdOf(snapshot), exists: request.chat?.recording !== undefined },
      tunnelSecret,
      takeOver: { usage: NO_TOKENS },
    };
    return launchOrDelete(new RemoteSession(client, snapshot.id), settled, caller);
  });
  return undoIfAborted({ bridge, how: 'created' }, caller);
}

async function launchOrDelete(remote: RemoteSession, settled: Launch, caller: Caller): Promise<Bridge> {
  let bridge: Bridge | undefined;
  try {
    caller.signal?.throwIfAborted();
    const created = (bridge = Bridge.create(remote.id, caller.env));
    const { recording } = settled.request.chat ?? {};
    await withLock(created.dir, async () => {
      const recording_offset = recording
        ? (await import('../resume/plain-chats.ts')).importInto(created, recording)
        : undefined;
      await launch(created, { ...settled, takeOver: { ...settled.takeOver, recording_offset } }, caller);
    });
    return created;
  } catch (error) {
    bridge?.remove();
    await remote.delete().catch(() => {});
    throw error;
  }
}
