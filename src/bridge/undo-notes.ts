import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { JsonFile } from '../base/files.ts';
import type { Bridge } from './bridge.ts';

const UndoNote = z.object({ title: z.string(), text: z.string(), for_model: z.string(), is_shown: z.boolean() });
type UndoNote = z.infer<typeof UndoNote>;

/** An undo needs no daemon, so it leaves a note for the next one. hook.sh knows the names of these files. */
export class UndoNotes {
  private readonly folder: string;

  constructor({ dir }: Bridge) {
    this.folder = join(dir, 'undone');
  }

  add(note: Omit<UndoNote, 'is_shown'>, name = `${Date.now()}.json`): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.fileOf(name).write({ ...note, is_shown: false });
  }

  /** The oldest first. */
  list(): { name: string; note: UndoNote }[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith('.json')) : [];
    return names.sort().flatMap((name) => {
      const note = this.fileOf(name).read();
      return note ? { name, note } : [];
    });
  }

  markShown(name: string, note: UndoNote): void {
    this.fileOf(name).write({ ...note, is_shown: true });
  }

  remove(names: string[]): void {
    for (const name of names) rmSync(join(this.folder, name), { force: true });
  }

  private fileOf(name: string): JsonFile<UndoNote> {
    return new JsonFile(join(this.folder, name), UndoNote);
  }
}
