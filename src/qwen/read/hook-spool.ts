import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson, readText } from '../../base/files.ts';
import type { Observation } from '../../core/turn/observations.ts';
import type { SessionState } from '../../core/state.ts';
import { PROMPT_BLOCKED } from '../inside/contract.ts';
import { wordsOf } from './prompt-words.ts';

const text = z.string().optional().catch(undefined);

const NO_REPLY = /^\[no response text\]$/;

export const HookPayload = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  timestamp: z.iso.datetime({ offset: true }),
  transcript_path: text,
  cwd: text,
  agent_id: text,
  tool_call_id: text,
  source: text,
  trigger: text,
  model: text,
  prompt: text,
  submitted_prompt: text,
  notification_type: text,
  permission_mode: z
    .string()
    .regex(/^[a-z_-]+$/)
    .optional()
    .catch(undefined),
  background_tasks: z.array(z.unknown()).catch([]),
  crons: z.array(z.unknown()).catch([]),
  last_assistant_message: text,
  error: text,
  error_details: text,
});
export type HookPayload = z.infer<typeof HookPayload>;

export interface SpooledHook {
  name: string;
  at: number;
  /** The qwen process that ran the hook. */
  pid: number;
  payload: HookPayload;
}

export const isPromptHook = ({ payload }: SpooledHook) => payload.hook_event_name === 'UserPromptSubmit';

/** The payloads that hook.sh left in `folder`, oldest first. Unreadable ones are removed. */
export function readSpool(folder: string): SpooledHook[] {
  const hooks = readdirSync(folder).flatMap((name) => {
    const pid = /^hook-(\d+)-.*\.json$/.exec(name)?.[1];
    if (!pid) return [];
    const payload = parseJson(HookPayload, readText(join(folder, name)));
    if (!payload) rmSync(join(folder, name), { force: true });
    return payload ? [{ name, at: Date.parse(payload.timestamp), pid: Number(pid), payload }] : [];
  });
  return hooks.sort((a, b) => a.at - b.at);
}

/** What a hook says about our chat. A qwen that the shell tool starts runs the same hooks, and says nothing. */
export function translateHook(
  { payload, pid }: SpooledHook,
  { chat, ready, startChat, leftChat }: SessionState,
): Observation | undefined {
  const isBackIn = (id: string | undefined) => !ready && payload.session_id === id;
  const isRestart = payload.hook_event_name === 'SessionStart' && (isBackIn(startChat) || isBackIn(leftChat?.id));
  // agent_id is no guide here: qwen 0.24.4 can leave a finished sub-agent's id on the main agent's hooks.
  if (payload.session_id !== chat.id && pid !== chat.qwenPid && !isRestart) return undefined;
  switch (payload.hook_event_name) {
    case 'SessionStart': {
      const { source, session_id: chat_id, transcript_path: recording, model } = payload;
      if (source === 'compact' || !recording) return undefined;
      const cause =
        source === 'startup' || (isRestart && pid !== chat.qwenPid) ? 'start' : source === 'clear' ? 'clear' : 'resume';
      return { kind: 'chat', chat: { type: 'chat', cause, chat_id, recording, qwen_pid: pid, model } };
    }
    case 'UserPromptSubmit': {
      const { submitted_prompt: typed, prompt } = payload;
      return typed ? { kind: 'prompt', text: wordsOf(typed, prompt ?? typed) } : undefined;
    }
    case PROMPT_BLOCKED:
      return { kind: 'prompt_blocked', reason: payload.error || 'It gave no reason.' };
    case 'Stop':
      return {
        kind: 'ending',
        outcome: 'completed',
        reply: payload.last_assistant_message?.replace(NO_REPLY, ''),
        backgroundTasks: payload.background_tasks.length + payload.crons.length,
      };
    case 'StopFailure':
      return { kind: 'ending', outcome: 'failed', error: payload.error_details ?? payload.error };
    case 'PreCompact':
      if (payload.agent_id && payload.trigger !== 'manual') return undefined;
      return { kind: 'fact', event: { type: 'compaction', status: 'in_progress' } };
    case 'PreToolUse':
      // Reported only for a call that the hook put to a person by itself, with the daemon away. The answer to a
      // sub-agent's question leaves no trace then.
      return {
        kind: 'fact',
        event: { type: payload.agent_id ? 'call_cleared' : 'call_asked', call_id: payload.tool_call_id ?? '' },
      };
    case 'Notification':
      return payload.notification_type === 'idle_prompt' ? { kind: 'idle' } : undefined;
    default:
      return undefined;
  }
}
