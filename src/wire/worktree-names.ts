/** qwen's branch for the worktree NAME is `worktree-NAME`. */
export const WORKTREE_PREFIX = /^worktree-/;

/** What qwen would not take as a worktree's name, such as `fix/cart`, is meant as a branch. */
export const branchForWorktree = (name: string) =>
  /^\w[\w.-]{0,59}$/.test(name) && !WORKTREE_PREFIX.test(name) ? `worktree-${name}` : name;

/** The same folder in the repository, for one in a worktree. Release 0.1.0 made those in `REPOSITORY-worktrees`. */
export const projectAt = (folder: string) => folder.replace(/(-worktrees|\/\.qwen\/worktrees)\/[^/]+/, '');
