// What a checkout lacks, and the project needs: qwen's own files, those that `.worktreeinclude` names, and submodules.
import { constants, existsSync, lstatSync, writeFileSync } from 'node:fs';
import { copyFile, mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { readText } from '../../base/files.ts';
import { destinationOf, isWithin } from '../../base/paths.ts';
import { Git } from '../git.ts';
import { digestOf, stamped } from './brought.ts';
import { SLOW } from './describe.ts';
import { linkedAt, recordIn } from './record.ts';

/** The files that have rules. Even their uncommitted changes are taken along. */
const RULE_FILES = ['.qwen/settings.json', '.qwenignore'];
const QWENS_FILES = [
  ...RULE_FILES,
  ...['QWEN.md', 'AGENTS.md', '.mcp.json', '.qwen/QWEN.md', '.qwen/QWEN.local.md', '.qwen/system.md'],
  ...['rules', 'commands', 'agents', 'skills', 'hooks', 'output-styles', 'workflows'].map((name) => `.qwen/${name}`),
];

interface Furnishing {
  path: string;
  /** The folder from which it was asked for. */
  from: string;
  repository: string;
  base: string | null;
}

const isThere = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** Never through a link that leaves the worktree. A link that leaves the source still leads to the same file. */
async function copy(name: string, source: string, path: string, { replaces = false } = {}): Promise<boolean> {
  const [from, to] = [join(source, name), join(path, name)];
  const found = lstatSync(from, { throwIfNoEntry: false });
  if (!found?.isFile() && !found?.isSymbolicLink()) return false;
  if (!isWithin(destinationOf(dirname(to)), destinationOf(path)) || (isThere(to) && !replaces)) return false;
  await mkdir(dirname(to), { recursive: true });
  await rm(to, { force: true });
  if (found.isFile()) await copyFile(from, to, constants.COPYFILE_FICLONE);
  else {
    const written = await readlink(from);
    const target = resolve(dirname(from), written);
    await symlink(isWithin(target, source) && existsSync(resolve(dirname(to), written)) ? written : target, to);
  }
  return true;
}

async function copyAll(names: string[], ...rest: [string, string, { replaces: boolean }?]): Promise<string[]> {
  const copied = [];
  for (const name of names) if (await copy(name, ...rest)) copied.push(name);
  return copied;
}

/** The files that `.worktreeinclude` names and git ignores. */
async function includedIn(source: Git): Promise<string[]> {
  if (!existsSync(join(source.folder, '.worktreeinclude'))) return [];
  const named = await source.records(['ls-files', '-z', '--others', '--ignored', '--exclude-from=.worktreeinclude']);
  const input = named.flatMap((name) => (name.startsWith('.qwen/worktrees/') ? [] : `./${name}\0`)).join('');
  const plain = source.with({ variables: { GIT_LITERAL_PATHSPECS: '0' } });
  const { stdout } = await plain.attempt(['check-ignore', '-z', '--stdin'], input);
  return stdout
    .toString()
    .split('\0')
    .slice(0, -1)
    .map((name) => name.replace(/^\.\//, ''));
}

/** Keeps copies that git does not ignore out of the worktree's commits. Only a setting can do that for one worktree. */
async function hideUntracked(git: Git, gitDir: string, copies: string[], env: Env): Promise<void> {
  const visible = await git.records(['ls-files', '-z', '--others', '--exclude-standard', '--', ...copies]);
  if (copies.length === 0 || visible.length === 0) return;
  // With either of these, settings for one worktree would break the others.
  if (await git.find(['config', '--local', '--get-regexp', '^core\\.(bare|worktree)$', '!^false$'])) return;
  const usual = join(env.XDG_CONFIG_HOME || join(env.HOME ?? '/', '.config'), 'git/ignore');
  const users = readText((await git.find(['config', '--type=path', 'core.excludesFile'])) ?? usual) ?? '';
  const list = join(gitDir, 'omni-qwen-exclude');
  writeFileSync(list, [users, ...visible.map((name) => `/${name.replaceAll(/[\\*?[ ]/g, '\\$&')}`), ''].join('\n'));
  await git.text(['config', 'extensions.worktreeConfig', 'true']);
  await git.text(['config', '--worktree', 'core.excludesFile', list]);
}

/** Each is cloned from the source's own copy, which needs no network. One that fails stays empty, as git leaves it. */
async function fillSubmodules(source: string, path: string, env: Env): Promise<void> {
  if (!existsSync(join(path, '.gitmodules'))) return;
  const git = Git.asUser(path, env, SLOW);
  const listed = await git.find(['config', '-z', '--file=.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']);
  for (const [, key, name = ''] of listed?.matchAll(/([^\0\n]+)\.path\n([^\0]+)/g) ?? []) {
    const [from, to] = [join(source, name), join(path, name)];
    if (!isWithin(from, source) || !existsSync(join(from, '.git'))) continue;
    const local = git.with({ settings: ['protocol.file.allow=always', `${key}.url=${from}`] });
    if ((await local.find(['submodule', 'update', '--checkout', '--', `:(literal)${name}`])) === undefined) continue;
    if (!existsSync(join(to, '.git'))) continue;
    const origin = await Git.inert(from, env).find(['config', 'remote.origin.url']);
    if (origin) await Git.inert(to, env).text(['config', 'remote.origin.url', origin]);
    await fillSubmodules(from, to, env);
  }
}

export async function furnish({ path, from, repository, base }: Furnishing, env: Env): Promise<void> {
  const asking = Git.inert(from, env);
  // A bare repository has no files to give.
  const top = (await asking.find(['rev-parse', '--show-toplevel'])) ?? path;
  const prefix = await asking.text(['rev-parse', '--show-prefix']);
  const [source, git] = [Git.inert(top, env, SLOW), Git.inert(path, env, SLOW)];
  const gitDir = await git.text(['rev-parse', '--absolute-git-dir']);
  const here = (names: string[]) => [...new Set(names.flatMap((name) => [name, prefix + name]))];

  await fillSubmodules(top, path, env);
  // qwen looks for its variables in the folders above too, so it finds those at the top without a copy.
  const variables = prefix ? [`${prefix}.env`, `${prefix}.qwen/.env`] : [];
  const untracked = await source.records(['ls-files', '-z', '--others', '--', ...here(QWENS_FILES), ...variables]);
  const differing = here(RULE_FILES).filter((name) => digestOf(join(top, name)) !== digestOf(join(path, name)));
  const copies = [
    ...(await copyAll(differing, top, path, { replaces: true })),
    ...(await copyAll(untracked, top, path)),
  ];
  const tracked = copies.length > 0 ? await git.records(['ls-files', '-z', '--', ...copies]) : [];
  if (tracked.length > 0) await git.text(['update-index', '--skip-worktree', '--', ...tracked]);
  await hideUntracked(git, gitDir, copies, env);

  const brought = await stamped(await copyAll(await includedIn(source), top, path));
  const settings = Object.fromEntries(copies.map((name) => [name, digestOf(join(path, name)) ?? '']));
  recordIn(gitDir).write({ version: 1, base, repository, settings, brought, setup: 'due' });
}

/** Brings the copies of qwen's files up to date, but for those that were changed in the worktree. */
export async function refreshSettings(folder: string): Promise<void> {
  const linked = linkedAt(folder);
  const record = linked && recordIn(linked.gitDir).read();
  if (!linked || !record) return;
  const outdated = Object.entries(record.settings).flatMap(([name, digest]) =>
    digestOf(join(linked.path, name)) === digest && digestOf(join(record.repository, name)) !== digest ? name : [],
  );
  const copied = await copyAll(outdated, record.repository, linked.path, { replaces: true });
  for (const name of copied) record.settings[name] = digestOf(join(linked.path, name)) ?? '';
  if (copied.length > 0) recordIn(linked.gitDir).write(record);
}
