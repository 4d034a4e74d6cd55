// What a merge would do. Nothing here changes a checkout or a branch.
import { Failure } from '../../base/failure.ts';
import { isOlder, shellQuote } from '../../base/text.ts';
import type { MergePlan } from '../../wire/finish.ts';
import type { Git } from '../git.ts';
import { failureOf, type Checkout } from './checkout.ts';

const FIRST_GIT_THAT_PLANS = '2.38';
const SUBJECTS_AT_MOST = 50;

export interface Branches {
  branch: string;
  base: string;
}

/** `tip` and `onto` are the commits of the branch and the base, and `tree` is the result. */
export type Plan = MergePlan & { tip: string; onto: string; tree: string };

/** It holds the branch's commit and the one that a squash made of it, since git keeps no trace of that. */
export const squashKey = (branch: string) => `branch.${branch}.omni-qwen-squashed`;

export const isAncestor = async (git: Git, commit: string, of: string) =>
  (await git.find(['merge-base', '--is-ancestor', commit, of])) !== undefined;

const tipOf = (git: Git, branch: string) => git.commitOf(`refs/heads/${branch}`);
const tryMerge = (git: Git, onto: string, tip: string) =>
  git.attempt(['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', onto, tip]);

/** Whether the base has all of the branch's work: its commits, a squash of them, or the same changes. */
export async function isMerged(git: Git, { branch, base }: Branches): Promise<boolean> {
  const [tip, onto] = await Promise.all([tipOf(git, branch), tipOf(git, base)]);
  if (!tip || !onto || branch === base) return false;
  if (await isAncestor(git, tip, onto)) return true;
  const [squashed, squash] = (await git.find(['config', '--get', squashKey(branch)]))?.split(' ') ?? [];
  if (squashed === tip && squash && (await isAncestor(git, squash, onto))) return true;
  const { exitCode, stdout } = await tryMerge(git, onto, tip);
  return exitCode === 0 && stdout.toString().split('\0')[0] === (await git.text(['rev-parse', `${onto}^{tree}`]));
}

/** The number of the branch's commits that the base has yet to get. */
export async function countUnmerged(git: Git, branches: Branches): Promise<number> {
  const range = `refs/heads/${branches.base}..refs/heads/${branches.branch}`;
  if (await isMerged(git, branches)) return 0;
  return Math.max(1, Number((await git.find(['rev-list', '--count', '--no-merges', range, '--'])) ?? 0));
}

export async function planMerge(worktree: Checkout, { branch, base }: Branches): Promise<Plan> {
  const { git } = worktree;
  const [tip, onto] = await Promise.all([tipOf(git, branch), tipOf(git, base)]);
  if (!tip || !onto)
    throw new Failure('git_failed', `There is no branch ${tip ? base : branch} here.`, 'Merge with git itself.');
  const [is_merged, changes, log] = await Promise.all([
    isMerged(git, { branch, base }),
    worktree.changes(),
    git.records(['log', '-z', '--no-show-signature', '--no-merges', '--reverse', '--format=%s', `${onto}..${tip}`]),
  ]);
  const [tree = '', ...conflicts] = is_merged ? [] : await resultOf(git, onto, tip, branch);
  const uncommitted = changes.map(({ path }) => path);
  const request =
    `Your branch conflicts with ${base}. Run \`git merge ${shellQuote(base)}\` in this worktree, resolve the ` +
    'conflicts so that the intent of both sides is kept, check the result, and commit the merge. ' +
    'Change nothing outside this worktree.';
  const subjects = log.slice(0, SUBJECTS_AT_MOST);
  return { branch, base, is_merged, subjects, uncommitted, conflicts, request, tip, onto, tree };
}

/** The merged tree, and then the paths that are in conflict. */
async function resultOf(git: Git, onto: string, tip: string, branch: string): Promise<string[]> {
  const outcome = await tryMerge(git, onto, tip);
  const records = outcome.stdout.toString().split('\0').filter(Boolean);
  if (outcome.exitCode === 0) return records;
  // A conflict over a renamed folder can have no file of its own.
  if (outcome.exitCode === 1 && records.length > 0)
    return records.length > 1 ? records : [...records, 'a moved folder'];
  const version = await git.text(['version']);
  if (!isOlder(version, FIRST_GIT_THAT_PLANS))
    throw failureOf('git cannot merge this.', outcome, 'Nothing was changed.');
  throw new Failure(
    'missing_program',
    `Finding conflicts ahead of a merge needs git ${FIRST_GIT_THAT_PLANS}, and this is ${version}.`,
    `Upgrade git, or run \`git merge ${shellQuote(branch)}\` in the main checkout yourself.`,
  );
}
