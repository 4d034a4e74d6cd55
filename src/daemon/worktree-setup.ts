import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { excerpt, printable } from '../base/text.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { isRunning, lastLines, setupReports, skipFile, type SetupReport } from '../lifecycle/worktrees/reports.ts';
import { NOTICE_CODES } from '../wire/items.ts';

/** Follows the set-up commands of a session's new worktrees, and tells of them in the transcript. */
export class WorktreeSetup {
  /** What the session waits for, while one runs. */
  words: string | undefined;
  /** For the status line, until the user has sent a message. */
  warning: string | undefined;
  private readonly dir: string;

  constructor(private readonly ledger: Ledger) {
    this.dir = ledger.bridge.qwenDir;
    ledger.on('recorded', (events) => {
      if (events.some(({ type }) => type === 'turn_start')) this.warning = undefined;
      if (events.some(({ type }) => type === 'interrupt')) this.skip();
    });
  }

  /** Returns whether the words or the warning have changed. */
  look(): boolean {
    const before = [this.words, this.warning].join();
    const reports = setupReports(this.dir);
    for (const report of reports) this.tell(report);
    const running = reports.find(isRunning);
    const latest = running && (lastLines(running.log, 1) || running.command);
    this.words = latest && `the worktree's set-up: ${printable(excerpt(latest, 80))}`;
    return before !== [this.words, this.warning].join();
  }

  private skip(): void {
    for (const { pid } of setupReports(this.dir).filter(isRunning)) writeFileSync(skipFile(this.dir, pid), '');
  }

  private tell({ pid, command, end }: SetupReport): void {
    const told = join(this.dir, `worktree-${pid}.${end ? 'ended' : 'began'}`);
    if (existsSync(told)) return;
    const { title, text } = end ?? { title: 'Setting up the worktree', text: `$ ${command}` };
    this.ledger.record([{ type: 'notice', code: NOTICE_CODES.worktreeSetup, title, text }]);
    writeFileSync(told, '');
    if (end?.hasFailed) this.warning = 'set-up failed, see transcript';
  }
}
