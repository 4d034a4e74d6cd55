import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { hasCode } from '../../base/failure.ts';
import { readText, replaceFile, sizeOf } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { Git } from '../git.ts';
import { LIMITS } from './limits.ts';

const READ_AT_ONCE_BYTES = 32 * 2 ** 20;

/** They hold whatever the user's own configuration says. */
const SETTINGS = [
  ...['autocrlf', 'splitIndex', 'untrackedCache', 'ignoreStat', 'ignoreCase', 'sparseCheckout', 'quotePath'].map(
    (name) => `core.${name}=false`,
  ),
  ...['fileMode', 'symlinks', 'trustctime'].map((name) => `core.${name}=true`),
  'core.checkStat=default',
  'core.looseCompression=1',
  'core.bigFileThreshold=512m',
  'core.protectNTFS=false',
  'index.sparse=false',
  'diff.suppressBlankEmpty=false',
];

/** This outranks a folder's own attributes, so that a snapshot has the bytes that are on disk. */
const ATTRIBUTES = '* -text -filter -ident -working-tree-encoding !eol !diff\n';

const lines = (words: Iterable<string>) => [...words].map((word) => `${word}\n`).join('');
const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/**
 * One session's objects, in a git folder of our own. `scratch/` has the latest snapshots, and can be cleared between
 * turns. `kept/` has a pack for all that must last. What the user's repository has is borrowed, and only ever read.
 */
export class Store {
  readonly scratch: string;
  /** What this process has kept since it last trimmed the stores. */
  addedBytes = 0;
  private readonly packs: string;
  private readonly lenders: string;

  constructor(
    readonly dir: string,
    readonly env: Env,
  ) {
    this.scratch = join(dir, 'scratch');
    this.packs = join(dir, 'kept/pack');
    this.lenders = join(dir, 'borrowed');
  }

  /** Runs `work` while no other process uses the store. It rejects if the folder above is gone, and never makes that. */
  use<T>(work: () => T | Promise<T>): Promise<T> {
    return withLock(this.dir, () => {
      for (const name of ['', 'refs', 'info', 'turns', 'kept', 'kept/pack', 'scratch'])
        makeFolder(join(this.dir, name));
      if (!existsSync(join(this.dir, 'HEAD'))) {
        writeFileSync(join(this.dir, 'info/attributes'), ATTRIBUTES);
        replaceFile(join(this.dir, 'HEAD'), 'ref: refs/heads/none\n');
      }
      // Left by a git that was killed.
      for (const name of namesIn(this.scratch)) if (name.endsWith('.lock')) rmSync(join(this.scratch, name));
      return work();
    });
  }

  /** Sees only the scratch objects, since git would touch a borrowed one in the place of writing it. */
  writer(cwd = this.dir): Git {
    const variables = { GIT_DIR: this.dir, GIT_OBJECT_DIRECTORY: this.scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: '' };
    return Git.inert(cwd, this.env, { settings: SETTINGS, variables });
  }

  get reader(): Git {
    const folders = [join(this.dir, 'kept'), ...this.borrowed.filter((folder) => existsSync(folder))];
    const quoted = folders.map((folder) => JSON.stringify(folder));
    return this.writer().with({ variables: { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(':') } });
  }

  private get borrowed(): string[] {
    return readText(this.lenders)?.split('\0') ?? [];
  }

  borrowFrom(objects: string): void {
    replaceFile(this.lenders, [...new Set([...this.borrowed, objects])].join('\0'));
  }

  async add(bytes: Buffer): Promise<void> {
    await this.writer().bytes(['hash-object', '-w', '--stdin'], bytes);
  }

  /** The size of each of these objects that is there. */
  async sizesOf(ids: Iterable<string>): Promise<Map<string, number>> {
    const found = await this.reader.text(
      ['cat-file', '--batch-check=%(objectname) %(objectsize)', '--buffer'],
      lines(ids),
    );
    return new Map([...found.matchAll(/^(\w+) (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
  }

  /** The contents of objects whose sizes are known, a few at a time. */
  async *contentsOf(sizes: Map<string, number>): AsyncGenerator<[id: string, bytes: Buffer]> {
    for (const left = [...sizes]; left.length > 0;) {
      let total = 0;
      const count = left.findIndex(([, size]) => (total += size) > READ_AT_ONCE_BYTES) + 1;
      const batch = left.splice(0, count || left.length);
      const output = await this.reader.bytes(['cat-file', '--batch'], lines(batch.map(([id]) => id)));
      let end = -1;
      for (const [id, size] of batch) {
        const start = output.indexOf('\n', end + 1) + 1;
        yield [id, output.subarray(start, (end = start + size))];
      }
    }
  }

  /** Copies these objects into a pack, where they outlast the scratch and the user's repository. */
  async keep(name: string, ids: Iterable<string>): Promise<void> {
    const id = await this.reader.text(
      ['pack-objects', '-q', '--window=0', join(this.packs, name)],
      lines(new Set(ids)),
    );
    this.addedBytes += sizeOf(join(this.packs, `${name}-${id}.pack`));
  }

  /** Keeps all of a tree that is not borrowed. */
  async keepTree(name: string, tree: string): Promise<void> {
    const own = await this.writer().text(['rev-list', '--objects', '--no-object-names', '--missing=allow-any', tree]);
    await this.keep(name, own.split('\n'));
  }

  has(name: string): boolean {
    return namesIn(this.packs).some((file) => file.startsWith(`${name}-`));
  }

  async isScratchFull(): Promise<boolean> {
    const [, kib] = /(\d+) kilobytes/.exec(await this.writer().text(['count-objects'])) ?? [];
    return Number(kib) * 1024 > LIMITS.scratchBytes;
  }

  clearScratch(): void {
    // The indexes go first, as they stand for the objects.
    for (const name of namesIn(this.scratch).sort().reverse()) rmSync(join(this.scratch, name), { recursive: true });
  }

  /** For a session that has ended. */
  dropScratch(): Promise<void> {
    return this.use(() => {
      this.clearScratch();
      rmdirSync(this.scratch);
    });
  }

  /** What is kept under each name. */
  holdings(): Holding[] {
    const byName = new Map<string, Holding>();
    for (const file of namesIn(this.packs)) {
      const [name, path] = [file.replace(/-\w+\.\w+$/, ''), join(this.packs, file)];
      const { size = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
      const { paths = [], bytes = 0, at = 0 } = byName.get(name) ?? {};
      byName.set(name, { paths: [...paths, path], bytes: bytes + size, at: Math.max(at, mtimeMs) });
    }
    return [...byName.values()];
  }
}

interface Holding {
  paths: string[];
  bytes: number;
  at: number;
}

function makeFolder(path: string): void {
  try {
    mkdirSync(path, 0o700);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

/** Removes the oldest of what these stores keep, until the rest is within the limit. */
export function trimStores(stores: Store[], limit = LIMITS.storeBytes): void {
  let total = 0;
  for (const { paths, bytes } of stores.flatMap((store) => store.holdings()).sort((a, b) => b.at - a.at))
    if ((total += bytes) > limit) for (const path of paths) rmSync(path, { force: true });
}
