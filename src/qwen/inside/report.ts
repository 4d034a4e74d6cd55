import { join } from 'node:path';
import { INSIDE_FILES, type GuardReport, type Patch } from './contract.ts';
import { publish, quietly } from './files.ts';
import { rootOf } from './plan.ts';

/** Collects the patches that have taken hold, and tells the daemon of them. */
export class Report {
  private readonly patches = new Set<Patch>();
  private script: string | undefined;

  constructor(private readonly folder: string) {}

  prove(patch: Patch): void {
    if (this.patches.has(patch)) return;
    this.patches.add(patch);
    this.publish(this.script);
  }

  /** Call with qwen's entry file in the one process that runs its hooks. The report is kept current from then on. */
  publish(script: string | undefined): void {
    this.script = script;
    if (script === undefined) return;
    quietly(() => {
      const report: GuardReport = { pid: process.pid, root: rootOf(script), patches: [...this.patches] };
      publish(join(this.folder, INSIDE_FILES.report), JSON.stringify(report));
    });
  }
}
