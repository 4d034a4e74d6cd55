/** Every error code that the command line prints, with its exit code. Both are a contract. */
const EXIT_CODES = {
  internal: 1,
  missing_program: 1,
  qwen_failed: 1,
  daemon_failed: 1,
  cannot_resume: 1,
  session_ended: 1,
  not_queued: 1,
  no_approval: 1,
  no_input: 1,
  not_switched: 1,
  not_allowed: 1,
  unsafe_folder: 1,
  bad_file: 1,
  git_failed: 1,
  no_snapshot: 1,
  no_changes: 1,
  changed_since: 1,
  busy: 1,
  conflict: 1,
  uncommitted: 1,
  no_worktree: 1,
  server_refused: 1,
  limit: 2,
  usage: 2,
  timeout: 3,
  no_session: 4,
  server_unreachable: 6,
  server_too_old: 6,
  login_needed: 6,
  interrupted: 130,
} as const;

export type FailureCode = keyof typeof EXIT_CODES;

export function isFailureCode(code: string): code is FailureCode {
  return Object.hasOwn(EXIT_CODES, code);
}

/** An error for the user: `message` names the cause and `hint` the next step. */
export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const hint = hasCode(error, 'ENOSPC', 'EDQUOT')
    ? 'Free some disk space.'
    : 'Run `omni-qwen doctor` to check the set-up.';
  return new Failure('internal', `${messageOf(error)}.`, hint);
}
