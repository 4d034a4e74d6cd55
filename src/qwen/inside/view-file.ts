import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { INSIDE_FILES, type DialogAnswer, type View } from './contract.ts';
import { followLines, publish, quietly } from './files.ts';
import type { Fiber } from './ink.ts';
import { readUiState, type Confirm } from './ui-state.ts';

/** Keeps the state of qwen's interface in a file for the daemon, and enters the daemon's answers to its dialogs. */
export class ViewFile {
  private readonly path: string;
  private written: string | undefined;
  private isFollowing = false;
  private open: Confirm[] = [];
  private readonly ids = new WeakMap<Confirm, string>();
  private readonly answered = new WeakSet<Confirm>();

  constructor(
    private readonly folder: string,
    private readonly onHold: () => void,
  ) {
    this.path = join(folder, INSIDE_FILES.view);
  }

  /** A view that cannot be kept true is removed, so that the daemon reads the screen instead. */
  update(root: Fiber): void {
    try {
      this.write(root);
    } catch {
      if (this.written) quietly(() => rmSync(this.path));
      this.written = undefined;
    }
  }

  private write(root: Fiber): void {
    const state = readUiState(root);
    if (!state) throw new Error('The tree has no state that can be read');
    this.open = state.dialogs.map(({ confirm }) => confirm);
    const dialogs = state.dialogs.map(({ confirm, ...dialog }) => ({ ...dialog, id: this.idOf(confirm) }));
    const text = JSON.stringify({ ...state, pid: process.pid, dialogs } satisfies View);
    if (text === this.written) return;
    publish(this.path, text);
    this.written = text;
    if (this.isFollowing) return;
    this.isFollowing = true;
    followLines<DialogAnswer>(join(this.folder, INSIDE_FILES.answers), (all) => all.forEach((one) => this.enter(one)));
    this.onHold();
  }

  private idOf(confirm: Confirm): string {
    const id = this.ids.get(confirm) ?? randomUUID();
    this.ids.set(confirm, id);
    return id;
  }

  /** An answer reaches only the dialog that it names, once, and only while that is open. */
  private enter({ dialog, allowed, answers }: DialogAnswer): void {
    const confirm = this.open.find((one) => this.ids.get(one) === dialog && !this.answered.has(one));
    if (!confirm) return;
    this.answered.add(confirm);
    const payload = answers && { answers: { ...answers } };
    Promise.resolve(confirm(allowed ? 'proceed_once' : 'cancel', payload)).catch(() => {});
  }
}
