import { Failure } from '../../base/failure.ts';
import type { Committed, UncommittedFile } from '../../wire/finish.ts';
import { failureOf, listed, markersLeft, PATHS_FROM_INPUT, pathspecs, type Change, type Checkout } from './checkout.ts';

const STATUSES: Record<string, UncommittedFile['status']> = { A: 'added', D: 'deleted' };

const pathsOf = (changes: Change[]) => changes.map(({ path }) => path);
/** Only a commit of all tracked changes can conclude a merge, or drop a file that stays on disk. */
const isWhole = (all: Change[], wanted: Change[]) =>
  all.filter(({ isUntracked }) => !isUntracked).length === wanted.filter(({ isUntracked }) => !isUntracked).length;

/**
 * Commits the changes that `isWanted` picks, as they are on disk, with the user's hooks, identity and signing.
 * What else is staged stays staged, and after a failure the index is as it was.
 */
export function commit(checkout: Checkout, message: string, isWanted: (path: string) => boolean): Promise<Committed> {
  return checkout.alone(async () => {
    const all = await checkout.changes();
    const wanted = all.filter(({ path }) => isWanted(path));
    requireCommittable(checkout, all, wanted);
    const git = checkout.asUser();
    const before = await git.commitOf('HEAD');
    // git itself stages the rest, in a copy of the index that it drops if a hook fails.
    const untracked = pathspecs(pathsOf(wanted.filter(({ isUntracked }) => isUntracked)));
    try {
      if (untracked) await git.bytes(['add', '--intent-to-add', ...PATHS_FROM_INPUT], untracked);
      const marked = before ? (await checkout.markedSince(before)).filter(isWanted) : [];
      if (marked.length > 0) throw markersLeft(marked);
      const scope = isWhole(all, wanted) ? ['--all'] : ['--only', ...PATHS_FROM_INPUT];
      const words = ['commit', '--quiet', '--cleanup=whitespace', `--message=${message}`, ...scope];
      const outcome = await git.attempt(words, pathspecs(pathsOf(wanted)));
      if (outcome.exitCode !== 0)
        throw failureOf('git made no commit.', outcome, 'Your changes are still there. Mend that, and commit again.');
    } catch (error) {
      if (untracked && (await git.commitOf('HEAD')) === before)
        await git.attempt(['rm', '--cached', '--force', '--ignore-unmatch', ...PATHS_FROM_INPUT], untracked);
      throw error;
    }
    const made = await lastCommit(checkout);
    // What a hook has formatted and staged went into that copy alone.
    const touched = pathspecs(made.files.map(({ path }) => path));
    if (touched) await git.attempt(['reset', '--quiet', ...PATHS_FROM_INPUT], touched);
    return made;
  });
}

function requireCommittable(checkout: Checkout, all: Change[], wanted: Change[]): void {
  const { operation } = checkout;
  const inConflict = pathsOf(all.filter(({ isInConflict }) => isInConflict));
  if (inConflict.length > 0) {
    const hint = 'Have each resolved and marked with `git add`.';
    throw new Failure('conflict', `These files are still in conflict: ${listed(inConflict)}.`, hint);
  }
  if (operation === 'merge') {
    if (!isWhole(all, wanted)) throw checkout.halfway();
  } else if (operation) throw checkout.halfway();
  else if (wanted.length === 0) {
    const hint = all.length > 0 ? `Other changes stay as they are: ${listed(pathsOf(all))}.` : '';
    throw new Failure('no_changes', 'The session has nothing to commit.', hint);
  }
}

async function lastCommit(checkout: Checkout): Promise<Committed> {
  const { git } = checkout;
  const shown = await git.text(['log', '-1', '--no-show-signature', '--format=%H%x00%P%x00%B']);
  const [commit = '', parents = '', message = ''] = shown.split('\0');
  const range = parents ? [`${commit}^`, commit] : ['--root', '--no-commit-id', commit];
  const records = await git.records(['diff-tree', '-r', '-z', '--name-status', ...range]);
  const files = records.flatMap((path, index) =>
    index % 2 ? { path, status: STATUSES[records[index - 1]!] ?? 'modified' } : [],
  );
  return { commit, branch: await checkout.branch(), message: message.trim(), files };
}
