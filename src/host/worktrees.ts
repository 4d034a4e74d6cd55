import type { Env } from '../base/environment.ts';
import type { HostRequestOf } from '../wire/host-frames.ts';
import { createWorktree } from '../workspace/worktrees/create.ts';
import { worktreesOf } from '../workspace/worktrees/describe.ts';
import { inspectRemoval, removeWorktree, type Users } from '../workspace/worktrees/remove.ts';
import type { Roots } from './roots.ts';

type Asked<Kind extends string> = Omit<HostRequestOf<Kind>, 'kind' | 'request_id'>;

/** The server's requests for worktrees, held to the host's roots. */
export class Worktrees {
  constructor(
    private readonly roots: Roots,
    private readonly env: Env,
  ) {}

  async list({ repo_path }: Asked<'list_worktrees'>) {
    const all = await worktreesOf(await this.roots.require(repo_path), this.env);
    return { worktrees: all.filter(({ path }) => this.roots.holds(path)) };
  }

  async create({ repo_path, branch_name, base_branch, existing_branch }: Asked<'create_worktree'>) {
    const wanted = {
      folder: await this.roots.require(repo_path),
      name: branch_name,
      base: base_branch,
      isExistingBranch: existing_branch,
      checkPath: (path: string) => this.roots.require(path),
    };
    const { path, branch, workspace } = await createWorktree(wanted, this.env);
    return { worktree_path: path, branch, workspace };
  }

  async inspect({ worktree_path }: Asked<'inspect_worktree'>, users: Users) {
    return inspectRemoval(await this.roots.require(worktree_path), users, this.env);
  }

  async remove({ worktree_path, branch, delete_branch, discard }: Asked<'remove_worktree'>, users: Users) {
    const path = await this.roots.require(worktree_path);
    await removeWorktree({ path, branch: delete_branch ? branch : undefined, discard }, users, this.env);
    return {};
  }
}
