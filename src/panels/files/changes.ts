import { constants, readlink } from 'node:fs/promises';
import { basename } from 'node:path';
import { GIT_MODES } from '../../wire/files.ts';
import { listReply, type Reply } from '../../wire/reply.ts';
import { Git } from './git.ts';
import { MAX_FILE_BYTES, readStart, textOf } from './read.ts';
import { asRefused, notFound, Refused, tooLarge } from './refused.ts';
import { listTouched } from './touched.ts';
import { entryOf, type Place, type Workspace } from './workspace.ts';

export const MAX_CHANGES = 2000;

/** To look into a submodule, git would run with that one's configuration. */
const SCOPE = ['-z', '--no-renames', '--ignore-submodules=all'];

async function gitOf({ root }: Workspace): Promise<Git> {
  const git = await Git.at(root);
  if (git) return git;
  throw new Refused(404, 'no_repository', 'A diff needs git, and a workspace that is in a git repository.');
}

/** What git would store for the path: a file, a link or a repository. Behind a link that leads outside there is none. */
async function versionOnDisk(workspace: Workspace, path: string): Promise<Place | undefined> {
  const found = await workspace.findUnfollowed(path.replace(/\/$/, '')).catch((error: unknown) => {
    if (!asRefused(error)) throw error;
  });
  return found && (found.stats.isFile() || found.stats.isSymbolicLink() || path.endsWith('/')) ? found : undefined;
}

/** The changed paths, each with whether the last commit has it. That of a repository inside this one ends in a slash. */
export async function changedPaths(git: Git): Promise<Map<string, boolean>> {
  const paths = new Map<string, boolean>();
  for (const record of await git.records('status', '--porcelain', '--untracked-files=all', ...SCOPE, '--', '.')) {
    const path = record.slice(3 + git.prefix.length);
    if (path) paths.set(path, paths.get(path) || !/^(\?\?|A[^A]| A)/.test(record));
  }
  return paths;
}

async function lineCounts(git: Git): Promise<Map<string, object>> {
  if (!(await git.hasCommit())) return new Map();
  // `git diff` would rewrite the index.
  const plain = ['--no-ext-diff', '--no-textconv', '--relative'];
  const records = await git.records('diff-index', '--numstat', ...plain, ...SCOPE, 'HEAD', '--', '.');
  return new Map(
    records.flatMap((record) => {
      const [, added, removed, path] = /^(\d+)\t(\d+)\t(.*)$/s.exec(record) ?? [];
      return path ? [[path, { lines_added: Number(added), lines_removed: Number(removed) }]] : [];
    }),
  );
}

/** How the workspace differs from the last commit, staged or not. Without git, what was written `since`. */
export async function listChanges(workspace: Workspace, since: number): Promise<Reply> {
  const git = await Git.at(workspace.root);
  if (!git) return listTouched(workspace, since, MAX_CHANGES);
  const [paths, counts] = await Promise.all([changedPaths(git), lineCounts(git).catch(() => undefined)]);
  const changes = await Promise.all(
    [...paths].slice(0, MAX_CHANGES).map(async ([path, isCommitted]) => {
      const file = await versionOnDisk(workspace, path);
      if (!file && !isCommitted) return [];
      const entry = file ? entryOf(file) : { path, name: basename(path), bytes: null, modified_at: null };
      return [{ ...entry, status: !file ? 'deleted' : isCommitted ? 'modified' : 'created', ...counts?.get(path) }];
    }),
  );
  return listReply(changes.flat(), paths.size > MAX_CHANGES);
}

/** `mode` is as git writes it. */
interface Version {
  bytes: Buffer;
  mode: string;
}

async function committedVersion(git: Git, path: string): Promise<Version | undefined> {
  if (!(await git.hasCommit())) return undefined;
  const [record = ''] = await git.records('ls-tree', '-z', '--long', 'HEAD', '--', path);
  const [, mode = '', id, size, name] = /^(\d+) blob (\w+) +(\w+)\t(.*)$/s.exec(record) ?? [];
  if (!id || name !== path) return undefined;
  if (Number(size) > MAX_FILE_BYTES) throw tooLarge(MAX_FILE_BYTES, 'compared');
  return { bytes: await git.run('cat-file', 'blob', id), mode };
}

async function currentVersion(workspace: Workspace, path: string): Promise<Version | undefined> {
  const file = await versionOnDisk(workspace, path);
  if (!file || file.stats.isDirectory()) return undefined;
  if (file.stats.size > MAX_FILE_BYTES) throw tooLarge(MAX_FILE_BYTES, 'compared');
  if (file.stats.isSymbolicLink()) return { bytes: await readlink(file.real, 'buffer'), mode: GIT_MODES.link };
  const mode = file.stats.mode & constants.S_IXUSR ? GIT_MODES.executable : GIT_MODES.file;
  return { bytes: await readStart(file, MAX_FILE_BYTES), mode };
}

/** Both whole texts; the page works out the difference. A link's text is its target's name, as in git. */
export async function diffFile(workspace: Workspace, path: string): Promise<Reply> {
  workspace.absolute(path);
  if (!path) throw notFound();
  const git = await gitOf(workspace);
  const [old, now] = await Promise.all([committedVersion(git, path), currentVersion(workspace, path)]);
  const [before, after] = [old, now].map((version) => (version ? textOf(version.bytes) : null));
  if (before === null && after === null) throw notFound();
  if (before === undefined || after === undefined)
    throw new Refused(415, 'binary_file', 'Only UTF-8 text can be compared. Download the file instead.');
  const isNoise = old && now && old.mode !== now.mode && !(await git.heedsModes());
  const modes = { mode_before: old?.mode, mode_after: isNoise ? old.mode : now?.mode };
  return { status: 200, body: { object: 'session.environment.filesystem.file_diff', path, before, after, ...modes } };
}
