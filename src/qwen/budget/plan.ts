import type { Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import type { Compatibility } from '../../bridge/records.ts';
import { BUDGET_FLAGS, Limit, type Budget } from '../../core/budget/limits.ts';
import { INSTALL } from '../dialects/known.ts';
import { flaggedLimits, withoutBudgetFlags } from './flags.ts';
import { withConfiguredLimits } from './settings.ts';

export interface BudgetPlan {
  /** Absent if no limit holds. */
  budget?: Budget;
  /** What is left for qwen. */
  args: string[];
}

interface Circumstances extends Surroundings {
  compatibility: Compatibility;
  /** As in plain qwen, the settings are for runs that nobody watches. */
  isUnattended?: boolean;
}

/** Takes a launch's budget out of qwen's options and settings. */
export function planBudget(args: string[], circumstances: Circumstances): BudgetPlan {
  const flagged = flaggedLimits(args);
  if (circumstances.compatibility.basic) return leaveToQwen(args, flagged);
  const limits = circumstances.isUnattended ? withConfiguredLimits(flagged, circumstances) : flagged;
  const held = Object.entries(limits).filter(([, most]) => most >= 0);
  const { ungoverned } = circumstances.compatibility;
  if (ungoverned && held.length > 0)
    throw new Failure('usage', `No budget can be enforced. ${ungoverned}`, 'Set no budget.');
  return { budget: held.length > 0 ? Object.fromEntries(held) : undefined, args: withoutBudgetFlags(args, limits) };
}

/** Basic mode has no hooks to count with. qwen's interface limits turns by itself, and nothing else. */
function leaveToQwen(args: string[], flagged: Budget): BudgetPlan {
  const limit = Limit.options.find((one) => one !== 'turns' && one in flagged);
  if (!limit) return { args };
  throw new Failure('usage', `--${BUDGET_FLAGS[limit]} cannot be enforced in basic mode.`, `Upgrade qwen: ${INSTALL}`);
}
