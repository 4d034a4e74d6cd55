// Where a session's work is, and whether anybody else works there.
import { existsSync } from 'node:fs';
import type { Env } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { isWithin } from '../../base/paths.ts';
import { Bridge, required } from '../../bridge/bridge.ts';
import { loadState } from '../../bridge/ledger.ts';
import { folderInUse, repositoryOf } from '../../qwen/worktrees.ts';
import { projectAt } from '../../wire/worktree-names.ts';
import { Checkout } from '../../workspace/finish/checkout.ts';
import { worktreeAt, type WorktreeFacts } from '../../workspace/worktrees/describe.ts';
import { linkedAt, recordIn } from '../../workspace/worktrees/record.ts';
import { dependentsOf } from '../lookup.ts';
import { viewOf } from '../view.ts';
import { refuseTakenWorktree, takenWorktreeOf } from '../workspace.ts';

export interface Place {
  checkout: Checkout;
  worktree?: WorktreeFacts;
  /** The worktree was made for a session. One that the user made by hand is theirs, like a main checkout. */
  isMade: boolean;
}

/** A worktree that is gone stays the answer, so that nothing is done in its repository instead. */
export function folderOf(bridge: Bridge): string {
  const { workspace, archived_worktree } = required(bridge.session);
  const { state } = loadState(bridge);
  const isMoveCurrent = state.runnerId === bridge.launch.read()?.runner_id;
  return archived_worktree?.path ?? folderInUse(state, (isMoveCurrent && state.movedTo) || workspace);
}

function wasMade(path: string, bridge: Bridge): boolean {
  const linked = linkedAt(path);
  if (repositoryOf(path) || (linked && recordIn(linked.gitDir).read())) return true;
  // Release 0.1.0 made them for the web and for children, in a place that people also use for their own.
  return projectAt(path) !== path && Boolean(bridge.launch.read()?.hosted ?? required(bridge.session).parent);
}

/** Undefined outside a repository, and if the folder is gone. */
export async function placeOf(bridge: Bridge, env: Env): Promise<Place | undefined> {
  if (takenWorktreeOf(required(bridge.session))) return undefined;
  const folder = folderOf(bridge);
  const [checkout, worktree] = await Promise.all([Checkout.at(folder, env), worktreeAt(folder, env)]);
  const isMade = worktree !== undefined && wasMade(worktree.path, bridge);
  // What is left of a worktree's folder would pass for a part of the main checkout.
  return checkout && (worktree || !repositoryOf(folder)) ? { checkout, worktree, isMade } : undefined;
}

export async function requirePlace(bridge: Bridge, env: Env): Promise<Place> {
  const place = await placeOf(bridge, env);
  if (place) return place;
  refuseTakenWorktree(required(bridge.session));
  const folder = folderOf(bridge);
  if (existsSync(folder))
    throw new Failure('git_failed', `${folder} is in no git repository.`, 'Run `git init` there.');
  throw new Failure('bad_file', `The session's folder, ${folder}, is gone.`, 'Resume the session first.');
}

/** The session's children and side chats, and theirs. */
export function descendantsOf(bridge: Bridge, env: Env): Bridge[] {
  const own = dependentsOf(required(bridge.session).id, { workspace: '/', env });
  return own.flatMap((dependent) => [dependent, ...descendantsOf(dependent, env)]);
}

/** The titles of the other sessions in a worktree. The session's own descendants and archived sessions do not count. */
export function othersIn(path: string, bridge: Bridge, env: Env): string[] {
  const family = [bridge, ...descendantsOf(bridge, env)].map(({ dir }) => dir);
  return Bridge.list(env).flatMap((other) => {
    const stored = other.session.read();
    if (!stored || stored.archived || family.includes(other.dir) || !isWithin(folderOf(other), path)) return [];
    return viewOf(other).title ?? stored.id.slice(0, 8);
  });
}

/** Files that a turn is still writing are no result yet. */
export function requireRest(bridge: Bridge): void {
  const { status } = viewOf(bridge);
  if (status === 'running' || status === 'needs_input')
    throw new Failure('busy', 'qwen is still at work in this session.', 'Wait for the end of its turn, or stop it.');
}
