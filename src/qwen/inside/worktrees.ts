// qwen makes a worktree for `--worktree`, for `enter_worktree` and for an isolated sub-agent, all in the same way.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { checkoutOf } from '../../base/git-branch.ts';
import type { Start } from './commands.ts';
import { restoreNodeOptions } from './variables.ts';
import type { PermissionManager, Services } from './services.ts';

/**
 * Has our program run in the place of qwen's `git worktree add -b BRANCH PATH BASE`, so that the worktree is whole
 * before qwen goes on. `program` is its first words. It may write to the terminal until qwen has drawn there.
 * Returns whether this was such a start.
 */
function makeWorktreeWhole(start: Start, program: string[], hasDrawn: boolean): boolean {
  const [worktree, add, flag, branch = '', path = '', base = ''] = start.args.slice(-6);
  const isAdding = /(^|\/)git$/.test(start.file ?? '') && [worktree, add, flag].join() === 'worktree,add,-b';
  if (!isAdding || !path.includes('/.qwen/worktrees/') || !program.every((word) => existsSync(word))) return false;
  const env = { ...process.env };
  restoreNodeOptions(env);
  start.file = program[0];
  start.args = [...program, hasDrawn ? 'unseen' : 'shown', path, branch, base];
  start.envPairs = Object.entries(env).map((pair) => pair.join('='));
  return true;
}

const WORKTREES = '.qwen/worktrees';

/**
 * qwen counts a rule's path from its own folder, and stays there while the model works in a worktree. So each rule that
 * denies or asks is repeated for the same path in every worktree, once there is one.
 */
function extendRules(manager: PermissionManager, folder: string): void {
  const repository = checkoutOf(folder)?.path;
  if (!repository || !existsSync(join(repository, WORKTREES))) return;
  const rules = manager.listRules();
  for (const { rule, type } of rules) {
    const { raw, specifier = '', specifierKind } = rule;
    if (type === 'allow' || specifierKind !== 'path') continue;
    const root = specifier.startsWith('//') ? '/' : specifier.startsWith('~/') ? homedir() : folder;
    const inside = relative(repository, join(root, specifier.replace(/^~\//, '')));
    if (inside.startsWith('../') || inside.startsWith(WORKTREES)) continue;
    const extended = `${raw.slice(0, raw.indexOf('('))}(/${join(repository, WORKTREES, '*', inside)})`;
    if (rules.some((known) => known.type === type && known.rule.raw === extended)) continue;
    if (type === 'deny') manager.addSessionDenyRule(extended);
    else manager.addSessionAskRule(extended);
  }
}

export class Worktrees {
  private hasDrawn = false;
  private manager: PermissionManager | undefined;

  /** Call at each drawing. A resumed chat can be in a worktree from the start. */
  update({ config }: Services): void {
    this.hasDrawn = true;
    const manager = config?.getPermissionManager?.();
    if (!manager || manager === this.manager) return;
    this.manager = manager;
    extendRules(manager, process.cwd());
  }

  /** Call before each child process. */
  meet(start: Start, program: string[] | undefined): void {
    if (program && makeWorktreeWhole(start, program, this.hasDrawn) && this.manager)
      extendRules(this.manager, process.cwd());
  }
}
