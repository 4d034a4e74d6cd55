import type { AgentStep, EventOf, SessionEvent } from '../events.ts';
import type { Outcome, ToolInput } from '../values.ts';

export type ReplyPart =
  { kind: 'thought' | 'text'; text: string } | { kind: 'call'; call_id: string; tool: string; input: ToolInput };

/** What qwen's recording, hooks and stream tell us, in the product's own terms. */
export type Observation =
  | { kind: 'chat'; chat: EventOf<'chat'> }
  /** From the hook, which has a prompt's exact words and sees it before it is recorded. */
  | { kind: 'prompt'; text: string }
  /** `notices` are about the files that it names and that qwen could not read. */
  | { kind: 'recorded_prompt'; text: string; how: 'plain' | 'steering' | 'automatic'; notices?: EventOf<'notice'>[] }
  /** `metered` is false for a reply with no token count, such as one that was cut short. */
  | { kind: 'reply'; parts: ReplyPart[]; metered: boolean; promptTokens?: number; context?: EventOf<'context'> }
  | { kind: 'results'; results: EventOf<'tool_result'>[]; todos?: EventOf<'todos'>['todos'] }
  /** `declined` says why a command to compact did not, and `model` is the one that it switched to. */
  | { kind: 'command'; text: string; output: string; declined?: string; model?: string }
  /** A slash command is over, and sent the model nothing. */
  | { kind: 'command_ran'; text: string }
  | { kind: 'compacted'; summary: string; tokens: number }
  | { kind: 'title'; title: string }
  | { kind: 'prompt_blocked'; reason: string }
  | { kind: 'ending'; outcome: Outcome; error?: string; reply?: string; backgroundTasks?: number }
  /** `unrecorded` is reply text that was streamed and that qwen did not record. */
  | { kind: 'idle'; unrecorded?: string }
  | { kind: 'response'; approval_id: string; allowed?: boolean }
  /** An event that holds whatever the state is. */
  | { kind: 'fact'; event: SessionEvent; responseId?: string };

/** The same for the main agent and a sub-agent. */
export function stepOfPart(
  part: ReplyPart,
): Extract<AgentStep, { type: 'tool_call' | 'reasoning' | 'assistant_message' }> {
  if (part.kind === 'call') return { type: 'tool_call', call_id: part.call_id, tool: part.tool, input: part.input };
  return { type: part.kind === 'thought' ? 'reasoning' : 'assistant_message', text: part.text };
}
