// Changes as people read them: a list of files with renames and counts of lines, and patches.
import { rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import type { FileChange, FilePatch, FileVersion, LeftOut } from '../../wire/review.ts';
import type { Omission, PathChange } from './compare.ts';
import { gitModeOf } from './disk.ts';
import { REASON_WORDS } from './limits.ts';
import { joined } from './seed.ts';
import type { Store } from './store.ts';

const MAX_TEXT_BYTES = 2 ** 20;
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color'];

/** Relative to the folder if it lies in that, and otherwise whole. */
export function shownPath(path: string, folder: string): string {
  return isWithin(path, folder) ? `${relative(folder, path) || '.'}${path.endsWith('/') ? '/' : ''}` : path;
}

export const leftOutOf = (omissions: Omission[], folder: string): LeftOut[] =>
  omissions.map(({ path, reason }) => ({ path: shownPath(path, folder), reason, words: REASON_WORDS[reason] }));

/** Call its methods within `store.use`. */
export class Diff {
  /** A turn that went into a worktree or out of one has changes in two folders. */
  private readonly root: string;
  private trees: Promise<string[]> | undefined;

  constructor(
    private readonly store: Store,
    private readonly changes: PathChange[],
    private readonly folder: string,
  ) {
    let root = folder;
    while (!changes.every(({ path }) => isWithin(path, root))) root = dirname(root);
    this.root = root;
  }

  async files(): Promise<FileChange[]> {
    if (this.changes.length === 0) return [];
    const left = new Map(this.changes.map((change) => [relative(this.root, change.path), change]));
    const records = (await this.compare('--numstat', '-z')).toString().split('\0');
    const files: FileChange[] = [];
    for (let at = 0; at < records.length - 1; at++) {
      const [, added, removed, name] = /^(\S+)\t(\S+)\t(.*)$/s.exec(records[at]!) ?? [];
      const [from, to] = name ? [name, name] : [records[++at]!, records[++at]!];
      const lines = { added: Number(added) || 0, removed: Number(removed) || 0, is_binary: added === '-' };
      files.push(this.fileOf(left.get(from)!, left.get(to)!, lines));
      for (const path of [from, to]) left.delete(path);
    }
    // Of these only permissions changed that git does not store.
    for (const one of left.values()) files.push(this.fileOf(one, one, { added: 0, removed: 0, is_binary: false }));
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** One that `git apply` takes. */
  async patch(): Promise<Buffer> {
    return this.changes.length === 0 ? Buffer.alloc(0) : this.compare('--patch', '--binary');
  }

  private fileOf(
    from: PathChange,
    to: PathChange,
    lines: Pick<FileChange, 'added' | 'removed' | 'is_binary'>,
  ): FileChange {
    const status = from !== to ? 'renamed' : !to.before ? 'added' : to.after ? 'modified' : 'deleted';
    const old_path = from === to ? undefined : shownPath(from.path, this.folder);
    return { path: shownPath(to.path, this.folder), status, ...lines, old_path, before: from.before, after: to.after };
  }

  private async compare(...options: string[]): Promise<Buffer> {
    const trees = await (this.trees ??= Promise.all([this.treeOf('before'), this.treeOf('after')]));
    return this.store.reader.bytes(['diff-tree', '-r', '--find-renames', ...PLAIN, ...options, ...trees]);
  }

  /** A tree of the changed paths alone. */
  private async treeOf(side: 'before' | 'after'): Promise<string> {
    const index = join(this.store.scratch, `index-${side}`);
    rmSync(index, { force: true });
    const git = this.store.writer().with({ variables: { GIT_INDEX_FILE: index } });
    const entries = this.changes.flatMap(({ path, [side]: version }) =>
      version ? `${gitModeOf(version.mode)} ${version.id}\t${relative(this.root, path)}` : [],
    );
    await git.bytes(['update-index', '-z', '--index-info'], joined(entries));
    return git.text(['write-tree', '--missing-ok']);
  }
}

/** The hunks between two versions of a file, and their texts. Undefined if one of them is no longer stored. */
export async function patchBetween(store: Store, ...versions: (FileVersion | null)[]): Promise<FilePatch | undefined> {
  const empty = versions.includes(null) ? await store.writer().text(['hash-object', '-w', '--stdin']) : '';
  const ids = versions.map((version) => version?.id ?? empty);
  const sizes = await store.sizesOf(ids);
  if (!ids.every((id) => sizes.has(id))) return undefined;
  const texts = new Map<string, string>();
  for await (const [id, bytes] of store.contentsOf(new Map([...sizes].filter(([, size]) => size <= MAX_TEXT_BYTES))))
    if (!bytes.includes(0)) texts.set(id, bytes.toString());
  const patch = (await store.reader.bytes(['diff', ...PLAIN, '--unified=3', ...ids])).toString();
  const [before = null, after = null] = ids.map((id) => texts.get(id));
  return { patch: /^@@ .*/ms.exec(patch)?.[0] ?? '', before, after };
}
