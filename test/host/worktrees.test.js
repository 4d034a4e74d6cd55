import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Roots } from '../../src/host/roots.ts';
import { Worktrees } from '../../src/host/worktrees.ts';
import { writeFile } from '../support/files.js';
import { git, repositoryIn } from '../support/host.js';
import { scratchFolder } from '../support/paths.js';

const nobody = async () => [];

async function given(context) {
  const env = { HOME: scratchFolder(), PATH: process.env.PATH };
  context.after(() => rmSync(env.HOME, { recursive: true }));
  const files = { '.gitignore': '.env\nbuild/\n', 'kept.txt': 'a', 'local.cfg': 'a', 'gone.txt': 'a' };
  const repo_path = await repositoryIn(join(env.HOME, 'shop'), files);
  await git(repo_path, 'config', 'status.showUntrackedFiles', 'no');
  const worktrees = new Worktrees(await Roots.of(['~'], env), env);
  const { worktree_path: path, branch } = await worktrees.create({ repo_path, branch_name: 'fix' });
  const remove = (more, users = nobody) =>
    worktrees.remove({ worktree_path: path, branch, delete_branch: true, ...more }, users);
  return { repo_path, path, remove, inspect: () => worktrees.inspect({ worktree_path: path }, nobody) };
}

test('all that git cannot bring back is named, whatever its settings hide, and needs a yes to just that', async (t) => {
  const { path, remove, inspect } = await given(t);
  await git(path, 'checkout', '--detach');
  await git(path, 'commit', '--allow-empty', '--message=Adrift');
  await git(path, 'update-index', '--assume-unchanged', 'local.cfg');
  for (const name of ['.env', 'build/out', 'nötes 1.txt', 'kept.txt', 'local.cfg']) writeFile(join(path, name), 'b');
  rmSync(join(path, 'gone.txt'));
  const { losses, digest } = await inspect();
  assert.deepEqual(losses.slice(0, -1), [
    'kept.txt (changed)',
    'nötes 1.txt (untracked)',
    '.env (ignored)',
    'build/ (ignored)',
    'local.cfg (git was told not to look at it)',
  ]);
  assert.match(losses.at(-1), /Adrift \(a commit on no branch\)/);
  await assert.rejects(remove(), /could not bring back: kept.txt.*\.env/);
  writeFile(join(path, 'later.txt'), 'Written after the yes.');
  await assert.rejects(remove({ discard: digest }), /later\.txt/);
  await remove({ discard: (await inspect()).digest });
  assert.ok(!existsSync(path));
});

test('a worktree that a session uses stays, and so does a branch that is not merged', async (t) => {
  const { repo_path, path, remove } = await given(t);
  await git(path, 'commit', '--allow-empty', '--message=Work');
  await assert.rejects(
    remove({}, async () => ['Another task']),
    /used by: Another task/,
  );
  await assert.rejects(remove(), /not fully merged/);
  assert.deepEqual(
    [existsSync(path), await git(repo_path, 'log', '-1', '--format=%s', 'worktree-fix')],
    [false, 'Work'],
  );
});
