// What the guard and the daemon tell each other, through files in the launch's folder.

export const INSIDE_FILES = {
  /** The guard writes these. `bypassed` says that it ended qwen over a request that had got past it. */
  report: 'guard.json',
  view: 'view.json',
  bypassed: 'bypassed',
  /** Each process of qwen's leaves the changes to its folder, mode and model here, for the next. */
  standing: 'standing.json',
  /** The daemon appends a line of JSON to these three. */
  answers: 'answers',
  cancels: 'cancels',
  variables: 'variables',
  /** The daemon lists the texts of the messages in flight. The guard renames the file if qwen took one for a command. */
  handed: 'handed.json',
  returned: 'returned.json',
  /** Written once, before qwen starts. */
  setup: 'setup.json',
  plan: 'speedups.json',
};

export const PATCHES = ['hooks', 'timers', 'bus', 'view', 'renders', 'requests'] as const;
export type Patch = (typeof PATCHES)[number];

export interface GuardSetup {
  /** The value of MODEL_OF. Absent if the model's commands may steer sessions. */
  mark?: string;
  controlSocket: string;
  /** Only qwen's own processes have it among their arguments. */
  inputFile: string;
  hasPolicy: boolean;
  /** The origin at which the daemon serves its tools. */
  tools?: string;
  /** The words that run the program that gets a worktree ready. */
  worktreeProgram?: string[];
}

/** Puts `value` at a place in a request's JSON. */
export interface RequestEdit {
  path: string[];
  value: unknown;
}

/** The daemon's reply to a request for the model. With nothing set, that leaves as it is. */
export interface RequestRuling {
  edits?: RequestEdit[];
  refusal?: string;
  settled?: Settled;
}

/** The `count` messages after the first in `list`, on which no later text depends, and their place in the JSON. */
export interface Settled {
  list: string;
  count: number;
  from: number;
  to: number;
}

/** What a model's response said of its cost, in its provider's words. The guard leaves a file for each. */
export interface MeteredResponse {
  id?: string;
  model?: string;
  usage: Record<string, unknown>;
  /** The model ran out of output tokens. */
  isCutOff?: boolean;
}
export const responseFile = (at: number, count: number) => `response-${at}-${count}.json`;
export const RESPONSE_FILE = /^response-(\d+)-\d+\.json$/;

/** Set for the commands of a session's model, to that session's bridge dir. */
export const MODEL_OF = 'OMNI_QWEN_MODEL_OF';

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

/** The name of an event that the guard reports as if a hook had. */
export const PROMPT_BLOCKED = 'OmniQwenPromptBlocked';
/** Marks a rewind that the guard has recorded, of a prompt that qwen took back at a Stop. */
export const TAKEN_BACK = 'omniQwenTakenBack';

/** Starts the line that locate.ts adds to the output of `qwen --version`. */
export const LOCATED = 'omni-qwen located ';
/** Set for that command. An omni-qwen that finds it set was called by a wrapper in qwen's place, and says so. */
export const ASKING = 'OMNI_QWEN_ASKING';
export const OURSELF = 'omni-qwen was asked for qwen';

/** The body of the request that a qwen under the probe sends past the guard when it gets SIGUSR2. */
export const PAST_THE_GUARD = 'past-the-guard';
