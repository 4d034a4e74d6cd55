import type { Ledger } from '../../bridge/ledger.ts';
import { UndoNotes } from '../../bridge/undo-notes.ts';

/** Passes on what was undone or redone: to the transcript at once, and to the model with its next prompt. */
export class UndoNews {
  private readonly notes: UndoNotes;
  private told: string[] = [];

  constructor(private readonly ledger: Ledger) {
    this.notes = new UndoNotes(ledger.bridge);
    // A prompt can still be refused, so a note stays until the model has answered one.
    ledger.on('recorded', (events) => {
      if (this.told.length > 0 && events.some((event) => event.type === 'usage' && !event.side))
        this.notes.remove(this.told.splice(0));
    });
  }

  readonly show = (): void => {
    for (const { name, note } of this.notes.list()) {
      if (note.is_shown) continue;
      this.ledger.record([{ type: 'notice', code: 'files_restored', title: note.title, text: note.text }]);
      this.notes.markShown(name, note);
    }
  };

  forPrompt(): string | undefined {
    this.show();
    const all = this.notes.list();
    this.told = all.map(({ name }) => name);
    return all.map(({ note }) => note.for_model).join('\n\n') || undefined;
  }
}
