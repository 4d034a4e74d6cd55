import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { JsonFile } from '../../base/files.ts';
import { isProcessAlive } from '../../base/process/pid.ts';
import { isApprovalMode } from '../../core/modes.ts';
import { INSIDE_FILES, type DialogAnswer, type View } from '../inside/contract.ts';
import type { Screen } from './screen/screen.ts';

const ViewRecord: z.ZodType<View> = z.object({
  pid: z.number(),
  kind: z.enum(['composer', 'shell', 'approval', 'dialog', 'unknown']),
  busy: z.boolean(),
  draft: z.string(),
  queuedCount: z.number(),
  isVim: z.boolean(),
  approvalMode: z.string(),
  armedToQuit: z.boolean(),
  dialogs: z.array(z.object({ id: z.string(), callIds: z.array(z.string()), command: z.string().optional() })),
});

/** qwen's interface as the guard sees it from within. */
export class InsideView {
  private readonly file: JsonFile<View>;

  /** `folder` has the launch's files. */
  constructor(private readonly folder: string) {
    this.file = new JsonFile(join(folder, INSIDE_FILES.view), ViewRecord);
  }

  /** Undefined while no guard of a running qwen keeps one. */
  read(): Screen | undefined {
    const view = this.file.read();
    if (!view || !isProcessAlive(view.pid)) return undefined;
    const { kind, busy, dialogs, draft, queuedCount, isVim, approvalMode, armedToQuit } = view;
    if (kind !== 'composer' && kind !== 'shell') return { kind, busy, dialogs };
    const footer = { hasQueued: queuedCount > 0, queuedCount, isVim, armedToQuit };
    const mode = isApprovalMode(approvalMode) ? approvalMode : undefined;
    return { kind, busy, dialogs, hasDraft: draft !== '', draft, ...footer, approvalMode: mode };
  }

  cancel(callIds: string[]): void {
    appendFileSync(join(this.folder, INSIDE_FILES.cancels), `${JSON.stringify(callIds)}\n`);
  }

  answer(answer: DialogAnswer): void {
    appendFileSync(join(this.folder, INSIDE_FILES.answers), `${JSON.stringify(answer)}\n`);
  }
}
