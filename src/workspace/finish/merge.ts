import { lstatSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../../base/failure.ts';
import type { Merged } from '../../wire/finish.ts';
import { Checkout, failureOf, listed, markersLeft, PATHS_FROM_INPUT, pathspecs } from './checkout.ts';
import { isAncestor, planMerge, squashKey, type Branches, type Plan } from './merge-plan.ts';

export interface MergeOptions {
  /** Makes one commit of the branch. Where that has several, this is its subject. */
  squashAs?: string;
  leavesUncommitted?: boolean;
  /** The next step after a conflict, given the message that asks qwen to resolve it. */
  conflictHint: (request: string) => string;
}

/** Merges a worktree's branch into its base, with the user's hooks and signing. A refusal or a failure changes nothing. */
export function merge(worktree: Checkout, branches: Branches, options: MergeOptions): Promise<Merged> {
  return worktree.alone(async () => {
    const plan = await planMerge(worktree, branches);
    const { branch, base, tip, onto } = plan;
    await requireMergeable(worktree, plan, options);
    if (plan.is_merged) return { branch, base, commit: onto, already_merged: true };
    const squash = options.squashAs && (await squashMessage(worktree, plan, options.squashAs));
    const commit = await inCheckoutOf(base, worktree, async (target) => {
      await requireRoom(target, plan, Boolean(squash));
      return mergeInto(target, plan, squash);
    });
    if (squash) await worktree.git.attempt(['config', squashKey(branch), `${tip} ${commit}`]);
    return { branch, base, commit, already_merged: false };
  }, worktree.commonDir);
}

async function requireMergeable(worktree: Checkout, plan: Plan, options: MergeOptions): Promise<void> {
  const { branch, base, uncommitted, conflicts } = plan;
  if (worktree.operation) throw worktree.halfway();
  if (uncommitted.length > 0 && !options.leavesUncommitted) {
    const message = `The merge would leave out what is not committed: ${listed(uncommitted)}.`;
    throw new Failure('uncommitted', message, 'Commit it first.');
  }
  if (conflicts.length > 0) {
    const message = `${branch} conflicts with ${base} in ${listed(conflicts)}. Nothing was changed.`;
    throw new Failure('conflict', message, options.conflictHint(plan.request));
  }
  const marked = plan.is_merged ? [] : await worktree.markedSince(plan.onto, plan.tree);
  if (marked.length > 0) throw markersLeft(marked);
}

async function squashMessage({ git }: Checkout, { subjects, onto, tip }: Plan, subject: string): Promise<string> {
  if (subjects.length !== 1) return `${subject}\n\n${subjects.map((line) => `- ${line}`).join('\n')}`;
  return git.text(['log', '--no-show-signature', '--no-merges', '--format=%B', `${onto}..${tip}`]);
}

/** Has `work` make the base's next commit where that branch is checked out, or else in a passing worktree. */
async function inCheckoutOf(base: string, { git, env }: Checkout, work: (target: Checkout) => Promise<string>) {
  const ref = `refs/heads/${base}`;
  const own = await git.text(['for-each-ref', '--format=%(worktreepath)', ref]);
  const found = own ? await Checkout.at(own, env) : undefined;
  if (found) return work(found);
  const folder = mkdtempSync(join(env.TMPDIR || tmpdir(), 'omni-qwen-merge-'));
  try {
    await git.bytes(['worktree', 'add', '--detach', '--', folder, ref]);
    const passing = (await Checkout.at(folder, env))!;
    const commit = await work(passing);
    // Unlike `update-ref`, this refuses a branch that has moved, or is being rebased.
    const quietly = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
    await passing.asUser().bytes(['fetch', ...quietly, '.', `HEAD:${ref}`]);
    return commit;
  } finally {
    await git.attempt(['worktree', 'remove', '--force', '--', folder]);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Rejects if the merge would touch anything of the user's. git itself overwrites ignored files without a word. */
async function requireRoom(target: Checkout, { onto, tip, tree }: Plan, isSquash: boolean): Promise<void> {
  if (target.operation) throw target.halfway();
  const { git } = target;
  const changedBy = (filter: string) =>
    git.records(['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, onto, tree]);
  const [changes, added, others] = await Promise.all([target.changes(), changedBy('A'), changedBy('a')]);
  const replaced = new Set(others);
  const inTheWay = new Set(changes.map(({ path }) => path).filter((path) => replaced.has(path)));
  for (const path of added) {
    const found = obstacleTo(path, target.path);
    if (!found || replaced.has(found.path)) continue;
    // A folder may give way to a file if all in it is tracked.
    const strangers = found.isFolder ? await git.records(['ls-files', '-z', '--others', '--', path]) : [found.path];
    for (const stranger of strangers) inTheWay.add(stranger);
  }
  if (inTheWay.size > 0) {
    const message = `The merge would overwrite what is not committed in ${target.path}: ${listed([...inTheWay])}.`;
    throw new Failure('uncommitted', message, 'Commit it or move it away, and merge again.');
  }
  const staged = changes.filter(({ isStaged }) => isStaged).map(({ path }) => path);
  if (staged.length > 0 && (isSquash || !(await isAncestor(git, onto, tip)))) {
    const message = `What is staged in ${target.path} would become a part of the merge: ${listed(staged)}.`;
    throw new Failure('uncommitted', message, 'Commit or unstage it, and merge again.');
  }
}

/** What is at the place of a new file, or is no folder and at the place of one above it. */
function obstacleTo(file: string, top: string): { path: string; isFolder: boolean } | undefined {
  let path = '';
  for (const name of file.split('/')) {
    path = join(path, name);
    const found = lstatSync(join(top, path), { throwIfNoEntry: false });
    if (!found) return undefined;
    if (!found.isDirectory()) return { path, isFolder: false };
  }
  return { path, isFolder: true };
}

async function mergeInto(target: Checkout, plan: Plan, squash: string | undefined): Promise<string> {
  const { branch, base, tip, onto } = plan;
  const git = target.asUser();
  const head = () => git.text(['rev-parse', 'HEAD']);
  if ((await head()) !== onto) throw new Failure('busy', `${base} has just moved.`, 'Merge again.');
  const how = squash ? ['--squash', '--ff'] : ['--no-squash', '--commit', `--message=Merge branch '${branch}'`];
  let outcome = await git.attempt(['merge', '--quiet', '--no-edit', '--no-autostash', ...how, tip]);
  if (squash && outcome.exitCode === 0)
    outcome = await git.attempt(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], squash);
  const commit = await head();
  if (outcome.exitCode === 0 && commit !== onto) return commit;
  if (commit === onto) await takeBack(target, plan);
  throw failureOf(`${branch} was not merged into ${base}.`, outcome, 'Mend that, and merge again.');
}

/** Puts back only what the merge has staged. `merge --abort` fails after a squash, or once a hook has edited a file. */
async function takeBack(target: Checkout, { onto, tip, tree }: Plan): Promise<void> {
  const git = target.asUser();
  const merged = new Set(await git.records(['diff-tree', '-r', '-z', '--name-only', onto, tree]));
  const staged = await git.records(['diff-index', '--cached', '-z', '--name-only', onto]);
  const paths = pathspecs(staged.filter((path) => merged.has(path)));
  if (paths) await git.bytes(['restore', `--source=${onto}`, '--staged', '--worktree', ...PATHS_FROM_INPUT], paths);
  if ((await git.commitOf('MERGE_HEAD')) === tip) await git.bytes(['merge', '--quit']);
  // They would be offered as the message of the user's next commit.
  if (!target.operation)
    for (const name of ['SQUASH_MSG', 'MERGE_MSG']) rmSync(join(target.gitDir, name), { force: true });
}
