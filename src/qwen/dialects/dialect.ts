import * as z from 'zod';

/** All that differs between builds of qwen. The probe finds it out, and no other code asks for a version. */
export const Dialect = z.object({
  /** How a message gets in: through `--input-file`, or pasted into the composer. */
  input: z.enum(['file', 'paste']),
  /** Whether the prompt hook has the submitted words of each prompt that starts a turn. */
  namesPrompt: z.boolean(),
  /** Which of a call's two hooks comes first: PermissionRequest (`consent`) or PreToolUse (`run`). */
  firstHook: z.enum(['consent', 'run']),
  /** Whose decision counts where several PreToolUse hooks give one. */
  hookMerge: z.enum(['later', 'strictest']),
  /** Whether a hook's "ask" raises a question. */
  canAsk: z.boolean(),
  hasCallIds: z.boolean(),
  /** Whether a PreToolUse hook can put another input in the place of the call's. */
  appliesRewrites: z.boolean(),
  /** Whether qwen drops our hooks where the user's settings have hooks and the workspace's have too. */
  dropsHooks: z.boolean(),
  /** Whether qwen calls itself idle while the PreToolUse hooks of a step run. */
  idlesBeforeCalls: z.boolean(),
  /** The hook that can end a turn between two steps: UserPromptSubmit with no prompt, or PostToolBatch. */
  stepHook: z.enum(['prompt', 'batch']),
  /** Whether a message that is handed over in the PostToolBatch hook joins the turn. */
  joinsTurn: z.boolean(),
  /** What a Stop's Ctrl+C does to a draft: nothing, discard it until Ctrl+Z, or discard it for good. */
  draftAtStop: z.enum(['kept', 'undoable', 'lost']),
  /** Whether a reply that a Stop cut short is recorded. */
  recordsStoppedReply: z.boolean(),
  /** Whether that model call is recorded as a response without tokens. */
  billsStoppedCall: z.boolean(),
  /** Whether Shift+Tab goes through the approval modes in the order of core/modes.ts. */
  switchesMode: z.boolean(),
});
export type Dialect = z.infer<typeof Dialect>;

/** What is taken of a qwen until it has shown more. Each value is the one that asks least of it. */
export const UNPROVED: Dialect = {
  input: 'file',
  namesPrompt: false,
  firstHook: 'consent',
  hookMerge: 'later',
  canAsk: false,
  hasCallIds: false,
  appliesRewrites: false,
  dropsHooks: false,
  idlesBeforeCalls: false,
  stepHook: 'prompt',
  joinsTurn: false,
  draftAtStop: 'lost',
  recordsStoppedReply: false,
  billsStoppedCall: true,
  switchesMode: false,
};

/** The model's tools are served only to a qwen whose hooks follow each call and each step. */
export const takesTools = ({ hasCallIds, joinsTurn }: Dialect) => hasCallIds && joinsTurn;
