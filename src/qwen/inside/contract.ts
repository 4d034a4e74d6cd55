// What the guard and the daemon tell each other, through files in the launch's folder.

export const INSIDE_FILES = {
  /** The guard writes these two. */
  report: 'guard.json',
  view: 'view.json',
  /** The daemon appends a line of JSON to these three. */
  answers: 'answers',
  cancels: 'cancels',
  variables: 'variables',
  /** Written once, before qwen starts. */
  plan: 'speedups.json',
};

export const PATCHES = ['hooks', 'timers', 'bus', 'view', 'renders'] as const;
export type Patch = (typeof PATCHES)[number];

/** Says which qwen runs in the process `pid`, and which patches have met the code that they are for. */
export interface GuardReport {
  pid: number;
  root: string;
  patches: Patch[];
}

/** An open question on a call. */
export interface CallDialog {
  id: string;
  /** The call that it asks about. qwen does not say which of a sub-agent's waiting calls that is. */
  callIds: string[];
  command?: string;
}

/** The state of qwen's interface, which does not depend on how that is drawn. */
export interface View {
  pid: number;
  kind: 'composer' | 'shell' | 'approval' | 'dialog' | 'unknown';
  busy: boolean;
  draft: string;
  queuedCount: number;
  isVim: boolean;
  approvalMode: string;
  armedToQuit: boolean;
  dialogs: CallDialog[];
}

/** `answers` has one text for each question of a form. */
export interface DialogAnswer {
  dialog: string;
  allowed: boolean;
  answers?: string[];
}

/** Marks the payload of a hook that the guard runs again, with the input that another hook has put in its place. */
export const REWRITTEN = 'omni_qwen_rewritten';

/** Starts the line that locate.ts adds to the output of `qwen --version`. */
export const LOCATED = 'omni-qwen located ';
/** Set for that command. An omni-qwen that finds it set was called by a wrapper in qwen's place, and says so. */
export const ASKING = 'OMNI_QWEN_ASKING';
export const OURSELF = 'omni-qwen was asked for qwen';
