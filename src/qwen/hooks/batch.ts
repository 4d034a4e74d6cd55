// qwen's PostToolBatch hook, which runs between the calls of one step and the next model call.
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import type { Batch, Explanation } from '../../core/consent/objections.ts';
import type { SessionState } from '../../core/state.ts';
import { ToolInput } from '../../core/values.ts';
import { agentState } from '../agents/records.ts';
import { HookPayload } from '../read/hook-spool.ts';
import { replacement } from './replies.ts';

const BatchPayload = HookPayload.extend({
  tool_calls: z.array(
    z.object({ tool_call_id: z.string(), tool_name: z.string(), tool_input: ToolInput.catch({}), status: z.string() }),
  ),
});

/** Undefined for the step of another chat, such as one that the shell tool started. */
export function readBatch(body: string, { chat }: SessionState): Batch | undefined {
  const payload = parseJson(BatchPayload, body);
  if (payload?.session_id !== chat.id) return undefined;
  // qwen 0.24.4 can leave a finished sub-agent's id on the main agent's hooks.
  const isAgent = payload.agent_id !== undefined && agentState(chat, payload.agent_id) !== 'finished';
  return {
    agent_id: isAgent ? payload.agent_id : undefined,
    calls: payload.tool_calls.map(({ tool_call_id: call_id, tool_name: tool, tool_input: input, status }) => ({
      call_id,
      tool,
      input,
      isCancelled: status === 'cancelled',
    })),
  };
}

/** A replacement is an error of the step's last call, and unlike a decline, an error lets the turn go on. */
export function batchReply(explanation: Explanation | undefined): object {
  if (!explanation) return {};
  return explanation.revivesTurn
    ? replacement(explanation.text)
    : { hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext: explanation.text } };
}
