import type { Surroundings } from '../base/environment.ts';

/** Something that the caller's user should be told. Code goes by `kind`; `text` is for people, and may change. */
export interface Notice {
  kind:
    | 'basic_mode'
    | 'command_note'
    | 'dead_rule'
    | 'folder_changed'
    | 'forked'
    | 'held_up'
    | 'history_imported'
    | 'history_rebuilt'
    | 'item_refused'
    | 'options_ignored'
    | 'options_repeated'
    | 'options_withheld'
    | 'probing'
    | 'qwen_limited'
    | 'qwen_output'
    | 'session_restored'
    | 'session_skipped'
    | 'undelivered'
    | 'worktree_setup';
  /** It may hold text from qwen or the server, control characters included. */
  text: string;
}

/** A span of time that several calls can share. */
export interface TimeLimit {
  seconds: number;
  /** In epoch milliseconds. */
  endsAt: number;
}

export const timeLimitOf = (seconds: number): TimeLimit => ({ seconds, endsAt: Date.now() + seconds * 1000 });

/**
 * On whose behalf a function of lifecycle/ acts. It stands in for the process's folder, environment,
 * signals and output, so that one process can serve many callers at once.
 */
export interface Caller extends Surroundings {
  /** Ends a wait with the signal's reason. A start that it cuts short is undone first. */
  signal?: AbortSignal;
  /** Ends a wait in the same way, with the failure `timeout`. */
  timeLimit?: TimeLimit;
  onNotice?: (notice: Notice) => void;
  /** Puts a question to the caller's user. Absent if nobody is there. */
  confirm?: (question: string) => Promise<boolean>;
}

export function notify({ onNotice }: Caller, kind: Notice['kind'], text: string): void {
  onNotice?.({ kind, text });
}

/** The same caller for clean-up, which must run to its end even after an abort or a timeout. */
export const withoutLimits = (caller: Caller): Caller => ({ ...caller, signal: undefined, timeLimit: undefined });
