import { required, type Bridge } from '../../bridge/bridge.ts';
import { BUDGET_FLAGS, Limit } from '../../core/budget/limits.ts';
import type { Child } from '../../core/children.ts';
import { profileOf, type Profile } from '../../lifecycle/profile.ts';
import { resumeSession } from '../../lifecycle/resume/resume.ts';
import { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { withoutBudgetFlags } from '../../qwen/budget/flags.ts';
import { withModel } from '../../qwen/launch/choices.ts';
import { depthOf, type ToolSession } from '../surroundings.ts';

function budgetLeft({ ledger }: ToolSession): string[] {
  const { budget = {} } = required(ledger.bridge.launch);
  const { since = Date.now(), ...spent } = ledger.state.spent;
  const used = { ...spent, wall_time: Math.floor((Date.now() - since) / 1000) };
  return Limit.options.flatMap((limit) => {
    const most = budget[limit];
    return most === undefined
      ? []
      : [`--${BUDGET_FLAGS[limit]}=${Math.max(limit === 'wall_time' ? 1 : 0, most - used[limit])}`];
  });
}

/** The parent as it is now, with the child's folder and model, and what is left of the budget. */
function profileFor({ child_id: id, workspace, model }: Child, parent: ToolSession): Profile {
  const { env, ledger } = parent;
  const own = profileOf(ledger.bridge, env);
  const args = [...withoutBudgetFlags(own.qwen_args, {}), ...budgetLeft(parent)];
  const qwen_args = model ? withModel(args, model, { workspace, env }) : args;
  return { ...own, id, workspace, qwen_args, parent: { id: own.id, depth: depthOf(parent) + 1 } };
}

/** Starts the child's qwen, or finds it running. */
export async function launchChild(child: Child, parent: ToolSession): Promise<Bridge> {
  const { remote, env } = parent;
  const own = new RemoteSession(remote.client, child.child_id);
  // Omnigent binds a child to its parent's runner, and a daemon never takes a session from a runner that is online.
  const [{ runner_id }, parents] = await Promise.all([own.snapshot(), remote.snapshot()]);
  if (runner_id && runner_id === parents.runner_id) await own.update({ runner_id: '' });
  const profile = profileFor(child, parent);
  const request = { server: profile.server, args: [], profile, envSource: profile.env_source, isUnattended: true };
  return (await resumeSession({ id: child.child_id }, request, { workspace: child.workspace, env })).bridge;
}
