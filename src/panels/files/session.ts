import type { FileChange, FileVersion } from '../../wire/review.ts';

/** All of the session's work, and what was uncommitted before it. */
export interface SessionWork {
  files(): Promise<FileChange[]>;
  contentsOf(versions: (FileVersion | null)[]): Promise<(Buffer | null)[]>;
}

/** What the file panels need of the session. */
export interface FileSession {
  workspace: string;
  /** A private folder that outlasts the daemon. */
  shownDir: string;
  work: SessionWork;
  /** Puts a note into the transcript, as the page shows no refusal's words. */
  notify(notice: { code: string; title: string; text: string }): void;
}
