import type { ApprovalMode } from '../../../core/modes.ts';
import { modeInFooter, modeInRule } from './mode-names.ts';

/** What qwen's own row of the footer says. */
export interface Footer {
  /** Messages that were sent at the terminal wait for the turn to take them. */
  hasQueued: boolean;
  /** How many, or 0 if the footer has no room for the number. */
  queuedCount: number;
  isVim: boolean;
  /** Not shown in vim mode, and cut off in a narrow pane. */
  approvalMode: ApprovalMode | undefined;
  /** One more Ctrl+C would quit qwen. */
  armedToQuit: boolean;
}

/** These hold in all of qwen's languages, and in a row that is cut off at 40 columns. */
const VIM = /^-- (INSERT|NORMAL) --/;
const ARMED = /^(Press|Pressione|Premeu|Drücken Sie erneut|Appuyez à nouveau sur|Нажмите|再次按) Ctrl\+C|^Ctrl\+C を/;
const OTHER = /^⏸ |\(shift|^(Enter|Return) |^shell mode enabled|^IDE |^\? for shortcuts/i;

/** A custom status line can say anything, qwen's words too. It stands above qwen's own row, so the lowest counts. */
export function readFooter(lines: string[], rule: string): Footer {
  const isOwn = (line: string) => [VIM, ARMED, OTHER].some((words) => words.test(line));
  const own = lines.map((line) => line.trim()).findLast(isOwn) ?? '';
  return {
    hasQueued: own.includes('⏳'),
    queuedCount: Number(/⏳\D{0,2}(\d+)/.exec(own)?.[1] ?? 0),
    isVim: VIM.test(own),
    approvalMode: modeInFooter(own) ?? modeInRule(rule),
    armedToQuit: ARMED.test(own),
  };
}
