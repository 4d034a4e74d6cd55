import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { checkoutOf } from '../../base/git-branch.ts';
import { ownNode } from '../../base/process/programs.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import { withoutOption } from '../../qwen/launch/args.ts';
import type { QwenLaunch } from '../../qwen/launch/launch.ts';
import { isSetupDue, linkedAt } from '../../workspace/worktrees/record.ts';

/** Brings the settings of the worktree that qwen starts in up to date, and says how a worktree gets its set-up. */
export async function planWorktree(
  bridge: Bridge,
  workspace: string,
  args: string[],
  env: Env,
): Promise<Pick<QwenLaunch, 'worktreeProgram' | 'first'>> {
  const name = withoutOption('worktree', args).value;
  const folder = name ? join(checkoutOf(workspace)?.path ?? workspace, '.qwen/worktrees', name) : workspace;
  if (linkedAt(folder)) await (await import('../../workspace/worktrees/furnish.ts')).refreshSettings(folder);
  const worktreeProgram = [ownNode(env), join(import.meta.dirname, 'worktree.js'), bridge.qwenDir];
  return { worktreeProgram, first: isSetupDue(folder) ? [...worktreeProgram, 'shown', folder] : undefined };
}
