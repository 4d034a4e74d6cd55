import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { Todo } from '../../core/events.ts';
import { ToolInput } from '../../core/values.ts';
import type { Observation, ReplyPart } from '../../core/turn/observations.ts';
import { TAKEN_BACK } from '../inside/contract.ts';
import { unwrapped } from '../wrapped-call.ts';
import { commandOf, COMPRESSED, ShownItem } from './command-output.ts';
import { wordsOf } from './prompt-words.ts';
import { unreadFiles } from './unread-files.ts';

/** A field that qwen changes or leaves out must not cost us the rest of its record. */
const lenient = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const text = lenient(z.string());
const count = z.number().nonnegative().catch(0);

const Part = z
  .object({
    text,
    thought: lenient(z.boolean()),
    functionCall: lenient(z.object({ id: z.string(), name: z.string(), args: ToolInput.catch({}) })),
    functionResponse: lenient(
      z.object({ id: z.string(), name: z.string().catch('unknown'), response: ToolInput.catch({}) }),
    ),
  })
  .catch({});
type Part = z.infer<typeof Part>;

const Telemetry = z.object({
  'event.name': z.string(),
  model: text,
  prompt_id: text,
  response_id: text,
  subagent_name: text,
  error_message: text,
  input_token_count: count,
  cached_content_token_count: count,
  output_token_count: count,
});

const ChatRecord = z.object({
  type: z.string(),
  subtype: text,
  timestamp: z.iso.datetime({ offset: true }),
  model: text,
  message: lenient(z.object({ parts: z.array(Part) })),
  usageMetadata: lenient(z.object({ promptTokenCount: count, candidatesTokenCount: count })),
  contextWindowSize: lenient(z.number().positive()),
  toolCallResult: lenient(
    z.object({
      status: text,
      executionStatus: text,
      resultDisplay: lenient(z.object({ todos: lenient(z.array(Todo)), fileDiff: text })),
    }),
  ),
  systemPayload: lenient(
    z.object({
      displayText: text,
      uiEvent: lenient(Telemetry),
      [TAKEN_BACK]: lenient(z.boolean()),
      phase: text,
      rawCommand: text,
      sentToModel: lenient(z.boolean()),
      outputHistoryItems: lenient(z.array(ShownItem)),
      customTitle: text,
      titleSource: text,
      info: lenient(z.object({ compressionStatus: z.number(), newTokenCount: count })),
      compressedHistory: lenient(z.array(z.object({ parts: z.array(Part).catch([]) }))),
    }),
  ),
});
type ChatRecord = z.infer<typeof ChatRecord>;

const MAX_DIFF_CHARS = 200_000;

const REWOUND = {
  type: 'notice',
  code: 'rewound',
  title: 'Chat rewound',
  text: 'qwen went back to an earlier turn, and no longer sees some of the messages above.',
} as const;

const PROMPT_TAKEN_BACK = {
  type: 'notice',
  code: 'prompt_taken_back',
  title: 'qwen took the message back',
  text: 'It was stopped before the reply began, so the model will not see the message above. Send it again if it should.',
} as const;

/** What one line of qwen's chat recording says, and when. Undefined for a line that says nothing to us. */
export function translateRecord(line: string | undefined): { at: number; seen?: Observation } | undefined {
  const record = parseJson(ChatRecord, line);
  return record && { at: Date.parse(record.timestamp), seen: observationOf(record) };
}

function observationOf(record: ChatRecord): Observation | undefined {
  const parts = record.message?.parts ?? [];
  const payload = record.systemPayload;
  if (record.type === 'user') return promptOf(record, parts);
  if (record.type === 'assistant') return replyOf(record, parts);
  if (record.type === 'tool_result') return resultsOf(record, parts);
  if (record.subtype === 'rewind') return { kind: 'fact', event: payload?.[TAKEN_BACK] ? PROMPT_TAKEN_BACK : REWOUND };
  if (payload?.uiEvent) return telemetryOf(payload.uiEvent);
  if (payload?.rawCommand && payload.phase === 'result')
    return commandOf(payload.rawCommand, payload.outputHistoryItems ?? []);
  if (payload?.rawCommand && payload.sentToModel === false) return { kind: 'command_ran', text: payload.rawCommand };
  if (payload?.customTitle?.trim() && payload.titleSource !== 'auto')
    return { kind: 'title', title: payload.customTitle };
  if (payload?.info?.compressionStatus === COMPRESSED) {
    // qwen's own instruction to the model follows the summary.
    const [summary = ''] = payload.compressedHistory?.[0]?.parts[0]?.text?.split('\n\nResume the prior task') ?? [];
    return { kind: 'compacted', summary, tokens: payload.info.newTokenCount };
  }
  return undefined;
}

function promptOf({ subtype, systemPayload }: ChatRecord, parts: Part[]): Observation {
  const written = parts.map((part) => part.text ?? '').join('');
  const text = wordsOf(systemPayload?.displayText, written);
  const how = subtype === undefined ? 'plain' : subtype === 'mid_turn_user_message' ? 'steering' : 'automatic';
  return { kind: 'recorded_prompt', text, how, notices: unreadFiles(parts) };
}

function replyOf({ model, usageMetadata: usage, contextWindowSize }: ChatRecord, parts: Part[]): Observation {
  const joined = (thought: boolean) =>
    parts.map((part) => (Boolean(part.thought) === thought && part.text) || '').join('');
  const written = [{ kind: 'thought', text: joined(true) } as const, { kind: 'text', text: joined(false) } as const];
  const tokens = usage && usage.promptTokenCount + usage.candidatesTokenCount;
  return {
    kind: 'reply',
    parts: [...written.filter((part) => part.text.trim()), ...parts.flatMap(callOf)],
    metered: usage !== undefined,
    promptTokens: usage?.promptTokenCount,
    context: tokens ? { type: 'context', model, tokens, window: contextWindowSize } : undefined,
  };
}

function callOf({ functionCall: call }: Part): ReplyPart[] {
  return call ? [{ kind: 'call', call_id: call.id, ...unwrapped(call.name, call.args) }] : [];
}

function resultsOf({ toolCallResult }: ChatRecord, parts: Part[]): Observation {
  const results = parts.flatMap(({ functionResponse }) => {
    if (!functionResponse) return [];
    const { error, output } = functionResponse.response;
    const shown = error ?? output ?? functionResponse.response;
    const status = toolCallResult?.status === 'cancelled' ? 'cancelled' : error === undefined ? 'ok' : 'error';
    const result = { call_id: functionResponse.id, output: typeof shown === 'string' ? shown : JSON.stringify(shown) };
    // A sub-agent's records, and an old qwen's, do not tell a tool that failed from one that was refused.
    const { executionStatus } = toolCallResult ?? {};
    const ran = executionStatus ? executionStatus !== 'not_started' : status === 'ok';
    const patch = status === 'ok' ? toolCallResult?.resultDisplay?.fileDiff : undefined;
    const diff = patch && patch.length <= MAX_DIFF_CHARS && /^@@ .*/ms.exec(patch)?.[0];
    const more = { ...(ran && { ran }), ...(diff && { diff }) };
    return [{ type: 'tool_result', ...result, tool: functionResponse.name, status, ...more } as const];
  });
  return { kind: 'results', results, todos: toolCallResult?.resultDisplay?.todos };
}

function telemetryOf(event: z.infer<typeof Telemetry>): Observation | undefined {
  // The main conversation's prompt ids look like "<chat>########<n>" on qwen 0.24.4.
  const side = event.subagent_name !== undefined || !event.prompt_id?.includes('########');
  if (event['event.name'] === 'qwen-code.api_error' && !side) {
    return { kind: 'fact', event: { type: 'model_error', message: event.error_message ?? 'The model call failed.' } };
  }
  if (event['event.name'] !== 'qwen-code.api_response') return undefined;
  const tokens = {
    input_tokens: event.input_token_count,
    cached_tokens: event.cached_content_token_count,
    output_tokens: event.output_token_count,
  };
  const agent = event.subagent_name && { agent: event.subagent_name };
  const usage = { type: 'usage', model: event.model ?? 'unknown', side, ...agent, ...tokens } as const;
  return { kind: 'fact', event: usage, ...(event.response_id && { responseId: event.response_id }) };
}
