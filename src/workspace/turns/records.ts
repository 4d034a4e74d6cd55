// What a session's store says of its turns.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { JsonFile } from '../../base/files.ts';
import { FileChange, FileVersion } from '../../wire/review.ts';
import { Omission, PathChange } from '../snapshots/compare.ts';
import { Reason } from '../snapshots/limits.ts';
import type { Store } from '../snapshots/store.ts';
import { Snapshot } from '../snapshots/take.ts';

const version = z.literal(1);

/** `number` counts the session's turns from 1, and `id` is the turn's in the journal. */
export const TurnName = z.object({ number: z.number(), id: z.number(), prompt: z.string() });
export type TurnName = z.infer<typeof TurnName>;

/** A call that can change files, and the time in which it could. With no `file`, it can change any. */
export const WritingCall = z.object({
  id: z.string().optional(),
  folders: z.array(z.string()),
  file: z.string().optional(),
  /** The start of its command or its arguments. */
  words: z.string(),
  from: z.number(),
  to: z.number().optional(),
  /** It may go on after its result. */
  lingers: z.boolean(),
});
export type WritingCall = z.infer<typeof WritingCall>;

/** A file as it was before the first edit that names it, or why that is not known. */
const Original = z.object({
  path: z.string(),
  found: z.union([z.nullable(FileVersion), Reason]),
  at: z.number(),
  changedAt: z.number().optional(),
});
export type Original = z.infer<typeof Original>;

/** The stretch from a turn's first writing call until its changes are recorded. A background agent can add another. */
export const Stretch = z.object({
  version,
  turn: TurnName,
  /** The one in use, and then the one in which commands start, if the model has entered a worktree from there. */
  folders: z.tuple([z.string()], z.string()),
  from: z.number(),
  isAfterTurn: z.boolean(),
  /** Of each folder, taken before the first call that can change any file. */
  snapshots: z.array(Snapshot),
  originals: z.array(Original),
  failure: z.string().optional(),
});
export type Stretch = z.infer<typeof Stretch>;

export const TurnRecord = z.object({
  version,
  ...TurnName.shape,
  folder: z.string(),
  from: z.number(),
  at: z.number(),
  changes: z.array(PathChange),
  files: z.array(FileChange),
  omissions: z.array(Omission),
  madeFolders: z.array(z.string()),
  /** The folders that it removed, with their modes. */
  goneFolders: z.array(z.tuple([z.string(), z.string()])),
  /** Why its changes are not all known. */
  failure: z.string().optional(),
  /** The two that end in "ing" are left by a run that was killed. */
  state: z.enum(['applied', 'undoing', 'undone', 'redoing']),
  /** Its changes as the latest undo or redo found them, with what a forced one replaced. */
  restored: z.array(PathChange).optional(),
  restoredAt: z.number().optional(),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

/** A folder as the session found it, with the commit that it was at. */
const Base = z.object({ snapshot: Snapshot, commit: z.string().optional() });
export type Base = z.infer<typeof Base>;

export class Records {
  readonly stretch: JsonFile<Stretch>;
  /** The latest ones, also for other sessions in the same folder. */
  readonly calls: JsonFile<{ version: 1; calls: WritingCall[] }>;
  readonly bases: JsonFile<{ version: 1; bases: Base[] }>;
  private readonly folder: string;

  constructor(readonly store: Store) {
    this.stretch = new JsonFile(join(store.dir, 'stretch.json'), Stretch);
    this.calls = new JsonFile(join(store.dir, 'calls.json'), z.object({ version, calls: z.array(WritingCall) }));
    this.bases = new JsonFile(join(store.dir, 'bases.json'), z.object({ version, bases: z.array(Base) }));
    this.folder = join(store.dir, 'turns');
  }

  turn(number: number): JsonFile<TurnRecord> {
    return new JsonFile(join(this.folder, `${number}.json`), TurnRecord, { flush: true });
  }

  /** Clears a scratch that has grown too large, unless an open stretch needs it. Resolves to whether it has room now. */
  async makeRoom(): Promise<boolean> {
    if (!(await this.store.isScratchFull())) return true;
    if (existsSync(this.stretch.path)) return false;
    this.store.clearScratch();
    return true;
  }

  /** The oldest first. */
  turns(): TurnRecord[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith('.json')) : [];
    return names.flatMap((name) => this.turn(parseInt(name)).read() ?? []).sort((a, b) => a.number - b.number);
  }
}

export const packOf = ({ number }: { number: number }) => `turn${number}`;

export const wereRemoved = (turn: number) =>
  new Failure('no_snapshot', `The snapshots of turn ${turn} were removed to make room for newer ones.`, '');
