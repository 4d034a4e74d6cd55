import * as z from 'zod';
import { Answer, Approval, Decider, EndReason, Origin, Position, Subject, Written } from './events.ts';
import { Outcome, NO_USAGE, Usage } from './values.ts';

const OpenCalls = z.array(z.object({ call_id: z.string(), tool: z.string() }));

const Turn = z.object({
  id: z.number(),
  at: z.number(),
  /** What the recording showed last. */
  stage: z.enum(['prompted', 'responded', 'working', 'replied', 'cut_short', 'errored']),
  calls: OpenCalls,
  /** The outcome that a hook announced ahead of the turn's last records. */
  ending: z
    .object({
      outcome: Outcome,
      at: z.number(),
      lastWords: z.string().optional(),
      background_tasks: z.number().optional(),
    })
    .optional(),
  /** The end of the latest recorded reply. */
  lastWords: z.string().optional(),
  error: z.string().optional(),
  /** Whether all of its prompts came from the web. */
  fromWeb: z.boolean().optional(),
});
export type Turn = z.infer<typeof Turn>;

const QueuedInput = z.object({
  input_id: z.string(),
  text: z.string(),
  origin: Origin,
  written: Written.optional(),
  /** `ranAt` is when qwen finished it as a slash command that sends no prompt. */
  submitted: z.object({ seq: z.number(), at: z.number(), ranAt: z.number().optional() }).optional(),
});
export type QueuedInput = z.infer<typeof QueuedInput>;

const OpenApproval = Approval.extend({
  answer: Answer.optional(),
  check_id: z.string().optional(),
  /** A remote Stop is a key at the terminal to qwen, and declines the call. */
  stoppedBy: Decider.optional(),
});
export type OpenApproval = z.infer<typeof OpenApproval>;

/** A policy's question that nobody has answered. */
const OpenAsk = Subject.extend({
  check_id: z.string(),
  call_id: z.string().optional(),
  reason: z.string(),
  on_server: z.boolean(),
});
export type OpenAsk = z.infer<typeof OpenAsk>;

/** What the journal adds up to. Only the list of a chat's sub-agents grows with it. */
export const SessionState = z.object({
  seq: z.number(),
  runnerId: z.string(),
  ready: z.boolean(),
  /** When the qwen process that runs now became ready. */
  readyAt: z.number(),
  streamLost: z.boolean(),
  approvalMode: z.string().nullable(),
  end: z.object({ reason: EndReason, message: z.string() }).nullable(),
  /** Records older than `since` are the history of a chat that qwen switched to. */
  chat: z.object({ id: z.string(), recording: z.string().nullable(), since: z.number(), qwenPid: z.number() }),
  position: Position,
  turn: Turn.nullable(),
  /** `completion` is there when the model ended the turn with a reply. */
  lastTurn: z
    .object({
      id: z.number(),
      at: z.number(),
      outcome: Outcome,
      completion: z.object({ background_tasks: z.number().optional() }).optional(),
      /** The last words of its reply, if that was cut short. */
      cutShortAt: z.string().optional(),
    })
    .nullable(),
  /** Names the reply that is being streamed, so that its stored form can replace the preview. */
  preview: z.number(),
  queue: z.array(QueuedInput),
  /** Calls that qwen recorded only after their turn was closed, whose results are still to come. */
  lateCalls: OpenCalls,
  recentInputs: z.array(z.string()),
  approvals: z.array(OpenApproval),
  asks: z.array(OpenAsk),
  usage: Usage,
  model: z.string().nullable(),
  firstPrompt: z.string().nullable(),
  /** The latest title that was given in qwen. */
  title: z.string().nullable(),
  hasTodos: z.boolean(),
  isCompacting: z.boolean(),
  /** When the latest `!` command was typed. */
  shellAt: z.number(),
  /** `known` are this chat's sub-agents, whose records count from `since` on. `count` is of all chats. */
  agents: z.object({
    since: z.number(),
    count: z.number(),
    known: z.array(z.object({ agent_id: z.string(), name: z.string(), offset: z.number(), isRunning: z.boolean() })),
  }),
});
export type SessionState = z.infer<typeof SessionState>;

export function initialState(): SessionState {
  return {
    seq: 0,
    runnerId: '',
    ready: false,
    readyAt: 0,
    streamLost: false,
    approvalMode: null,
    end: null,
    chat: { id: '', recording: null, since: 0, qwenPid: 0 },
    position: { recording: 0, stream: { file: '', offset: 0 }, hook: '', idle_at: 0 },
    turn: null,
    lastTurn: null,
    preview: 0,
    queue: [],
    lateCalls: [],
    recentInputs: [],
    approvals: [],
    asks: [],
    usage: { ...NO_USAGE },
    model: null,
    firstPrompt: null,
    title: null,
    hasTodos: false,
    isCompacting: false,
    shellAt: 0,
    agents: { since: 0, count: 0, known: [] },
  };
}

export function hasCrashed({ end }: SessionState): boolean {
  return end?.reason === 'crashed' || end?.reason === 'ungoverned';
}
