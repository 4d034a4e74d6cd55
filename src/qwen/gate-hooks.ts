import * as z from 'zod';
import { parseJson } from '../base/files.ts';
import type { Subject } from '../session/events.ts';
import { ToolInput } from '../session/values.ts';
import type { Decision, Moment } from '../session/gate.ts';
import type { SessionState } from '../session/state.ts';
import { agentState } from './agents.ts';
import { HookPayload } from './hooks.ts';
import { isWhole } from './prompt-words.ts';

/** Enough for any policy, and well within what the server takes. */
const MAX_RESULT_CHARS = 1_000_000;

const Content = z.union([
  z.string(),
  z.array(z.object({ text: z.string().optional() })).transform((parts) => parts.map(({ text }) => text ?? '').join('')),
]);

const DecidingPayload = HookPayload.extend({
  hook_event_name: z.enum(['PermissionRequest', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'UserPromptSubmit']),
  tool_name: z.string().default('prompt'),
  tool_input: ToolInput.default({}),
  tool_call_id: z.string().optional(),
  tool_response: z.object({ llmContent: Content }).optional().catch(undefined),
});

const MOMENTS = {
  PermissionRequest: 'consent',
  PreToolUse: 'run',
  PostToolUse: 'result',
  PostToolUseFailure: 'result',
  UserPromptSubmit: 'prompt',
} as const;

/** `agent` can show a dialog at the terminal and raises no request; `background` can do neither. */
export type Caller = 'main' | 'agent' | 'background';

export interface GateRequest {
  moment: Moment | 'prompt' | 'result';
  subject: Subject;
  caller: Caller;
  callId?: string;
  result?: string;
  /** The time that the turn of this prompt carries in the journal, if the prompt starts one. */
  turnAt?: number;
  startedAt: number;
}

export function readGateRequest(body: string, state: SessionState, waitedMs: number): GateRequest | undefined {
  const payload = parseJson(DecidingPayload, body);
  if (!payload) return undefined;
  const { tool_name: tool, submitted_prompt } = payload;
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
  if (moment === 'prompt') {
    // A paste could imitate the start of qwen's appended files, so a policy gets them too.
    const text = isWhole(submitted_prompt) ? submitted_prompt : payload.prompt;
    const subject = { phase: 'prompt', tool, input: { text } } as const;
    const at = Date.parse(payload.timestamp);
    // An old qwen does not mark the prompts that start a turn.
    const startsTurn = isOurChat && (Boolean(submitted_prompt) || state.turn?.at === at);
    return { ...common, subject, turnAt: startsTurn ? at : undefined };
  }
  return {
    ...common,
    subject: { phase: moment === 'result' ? 'tool_result' : 'tool_call', tool, input: payload.tool_input, agent_id },
    callId: payload.tool_call_id,
    result: (payload.tool_response?.llmContent ?? payload.error ?? '').slice(0, MAX_RESULT_CHARS),
  };
}

/** A decision in the words that qwen 0.24.4 obeys at each hook. */
export function hookReply(moment: GateRequest['moment'], decision: Decision): object {
  if (decision.action === 'pass') return {};
  const reason = 'reason' in decision ? decision.reason : undefined;
  switch (moment) {
    case 'consent':
      return {
        hookSpecificOutput: {
          hookEventName: 'PermissionRequest',
          decision: { behavior: reason ? 'deny' : 'allow', message: reason },
        },
      };
    case 'run':
      // A later hook's decision replaces ours, while "continue" holds: its "allow" then blocks the call.
      return {
        continue: false,
        stopReason: reason,
        hookSpecificOutput: {
          hookEventName: 'PreToolUse',
          permissionDecision: decision.action,
          permissionDecisionReason: reason,
        },
      };
    case 'prompt':
      return { decision: 'block', reason };
    case 'result':
      return { continue: false, stopReason: reason };
  }
}
