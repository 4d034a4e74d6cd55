import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { ToolInput } from '../../core/values.ts';
import { MAX_JUDGED_CHARS, type GateRequest } from '../../core/consent/decisions.ts';
import type { SessionState } from '../../core/state.ts';
import { agentState } from '../agents/records.ts';
import { REWRITTEN } from '../inside/contract.ts';
import { HookPayload } from '../read/hook-spool.ts';
import { isWhole, withPlainPastes } from '../read/prompt-words.ts';

const Part = z.union([z.string(), z.object({ text: z.string().default('') }).transform(({ text }) => text)]);
const Content = z.union([z.array(Part).transform((parts) => parts.filter(Boolean).join('\n')), Part]);

const CallPayload = HookPayload.extend({
  tool_name: z.string().min(1),
  tool_input: ToolInput,
  [REWRITTEN]: z.literal(true).optional(),
});

/** What a policy judges has no default: a field that qwen has renamed must not read as empty. */
const DecidingPayload = z.discriminatedUnion('hook_event_name', [
  HookPayload.extend({ hook_event_name: z.literal('UserPromptSubmit'), prompt: z.string() }),
  CallPayload.extend({ hook_event_name: z.enum(['PermissionRequest', 'PreToolUse']) }),
  CallPayload.extend({ hook_event_name: z.literal('PostToolUse'), tool_response: z.object({ llmContent: Content }) }),
  CallPayload.extend({ hook_event_name: z.literal('PostToolUseFailure') }),
]);

const MOMENTS = {
  PermissionRequest: 'consent',
  PreToolUse: 'run',
  PostToolUse: 'result',
  PostToolUseFailure: 'result',
  UserPromptSubmit: 'prompt',
} as const;

const PATH_ARGUMENTS = ['file_path', 'path', 'filePath', 'notebook_path'];

/** qwen trims and unescapes these for the PreToolUse hook alone. The policy must see the path that is used. */
function withPathsAsRun(input: ToolInput): ToolInput {
  const asRun = (path: string) => path.trim().replaceAll(/\\([ \t()[\]{};|*?$`'"#&<>!~,])/g, '$1');
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [
      name,
      PATH_ARGUMENTS.includes(name) && typeof value === 'string' ? asRun(value) : value,
    ]),
  );
}

/** The moment of a hook whose payload cannot be read, for the words of its denial. */
export const momentOf = (name: string | null) => Object.entries(MOMENTS).find(([event]) => event === name)?.[1];

/** Undefined if the payload cannot be read. */
export function readGateRequest(body: string, state: SessionState, waitedMs: number): GateRequest | undefined {
  const payload = parseJson(DecidingPayload, body);
  if (!payload) return undefined;
  const { submitted_prompt } = payload;
  const agent = payload.agent_id && agentState(state.chat, payload.agent_id);
  // qwen 0.24.4 can leave a finished sub-agent's id on the main agent's hooks.
  const agent_id = agent === 'finished' ? undefined : payload.agent_id;
  const moment = MOMENTS[payload.hook_event_name];
  const isOurChat = payload.session_id === state.chat.id;
  // With no turn open, the caller is qwen's memory agent. Another chat is a qwen that the shell tool started.
  const isUnattended = !isOurChat || (agent_id ? agent === 'background' : !state.turn);
  const common = {
    moment,
    caller: isUnattended ? 'background' : agent_id ? 'agent' : 'main',
    startedAt: Date.now() - waitedMs,
  } as const;
  if (payload.hook_event_name === 'UserPromptSubmit') {
    // A paste could imitate the start of qwen's appended files, so a policy gets them too.
    const text = isWhole(submitted_prompt) ? submitted_prompt : withPlainPastes(payload.prompt);
    const subject = { phase: 'prompt', tool: 'prompt', input: { text } } as const;
    const at = Date.parse(payload.timestamp);
    // Some builds do not mark the prompts that start a turn.
    const startsTurn = isOurChat && (Boolean(submitted_prompt) || state.turn?.at === at);
    return { ...common, subject, turnAt: startsTurn ? at : undefined };
  }
  const { tool_name: tool, tool_input, [REWRITTEN]: isRewritten } = payload;
  const input = moment === 'consent' || isRewritten ? withPathsAsRun(tool_input) : tool_input;
  // qwen lets no hook replace what a failed tool has said, so that is judged in its request to the model.
  const result = 'tool_response' in payload ? payload.tool_response.llmContent : undefined;
  return {
    ...common,
    subject: { phase: moment === 'result' ? 'tool_result' : 'tool_call', tool, input, agent_id },
    callId: payload.tool_call_id,
    result: result?.slice(0, MAX_JUDGED_CHARS),
    isRewritten,
  };
}

/** Only a budget has a say at the prompt hook that follows a batch of tools, which has no prompt to judge. */
export const isBetweenSteps = ({ moment, subject }: GateRequest) => moment === 'prompt' && subject.input.text === '';
