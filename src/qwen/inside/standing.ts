// qwen restarts itself with its first command line, in its first folder, as after an update. That would undo a `/cd`
// and a switch of the mode or the model, so each process leaves its changes for the next.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSIDE_FILES } from './contract.ts';
import { publish, quietly } from './files.ts';
import type { Services } from './services.ts';

/** The folder, and the values of qwen's options by their names. */
type Facts = Partial<Record<'folder' | 'approval-mode' | 'model' | 'auth-type', string>>;

/** The words for an option that is followed by its value, and those that stand alone. */
const SPELLINGS = {
  'approval-mode': [/^--approval-?mode$/i, /^(--approval-?mode=.*|--yolo(=.*)?|-y)$/i],
  model: [/^(--model|-m)$/, /^(--model|-m)=/],
  'auth-type': [/^--auth-?type$/i, /^--auth-?type=/i],
} as const;

export function withFacts(args: string[], facts: Facts): string[] {
  return Object.entries(SPELLINGS).reduce((words, [name, [paired, alone]]) => {
    const value = facts[name as keyof Facts];
    if (!value) return words;
    const others = words.filter(
      (word, at) => !paired.test(word) && !paired.test(words[at - 1] ?? '') && !alone.test(word),
    );
    // A cluster such as -yd keeps its other letters.
    const kept = name === 'approval-mode' ? others.map((word) => word.replace(/^(-[a-z]*)y(?=[a-z]*$)/, '$1')) : others;
    return [`--${name}=${value}`, ...kept];
  }, args);
}

export class Standing {
  private readonly path: string;
  private changes: Facts = {};
  private last: Facts | undefined;

  constructor(folder: string) {
    this.path = join(folder, INSIDE_FILES.standing);
  }

  /** Call before qwen's own code runs. */
  restore(host: Pick<NodeJS.Process, 'argv' | 'chdir'>): void {
    quietly(() => {
      this.changes = JSON.parse(readFileSync(this.path, 'utf8')) as Facts;
      host.argv.splice(2, Infinity, ...withFacts(host.argv.slice(2), this.changes));
      if (this.changes.folder) host.chdir(this.changes.folder);
    });
  }

  /** What a process starts with is no change: an untrusted folder, for one, narrows the mode until it is trusted. */
  update({ config, ui }: Services, folder: string): void {
    // The tree has neither while qwen starts or exits.
    if (!config || !ui) return;
    const now = {
      folder,
      'approval-mode': ui.showAutoAcceptIndicator,
      model: config.getModel(),
      'auth-type': config.getAuthType(),
    };
    const changed = Object.entries(now).filter(
      ([name, value]) => this.last && this.last[name as keyof Facts] !== value,
    );
    this.last = now;
    if (changed.length > 0)
      publish(this.path, JSON.stringify(Object.assign(this.changes, Object.fromEntries(changed))));
  }
}
