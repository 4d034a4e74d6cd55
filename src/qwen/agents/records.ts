import { dirname, join } from 'node:path';
import * as z from 'zod';
import { parseJson, readText } from '../../base/files.ts';
import { readLines } from '../../bridge/lines.ts';
import { isSameCall } from '../../core/consent/decisions.ts';
import type { OpenApproval, SessionState } from '../../core/state.ts';
import type { ReplyPart } from '../../core/turn/observations.ts';
import { translateRecord } from '../read/recording.ts';

type Chat = SessionState['chat'];

const AgentMeta = z
  .object({
    isBackgrounded: z.boolean(),
    status: z.string(),
    description: z.string(),
    agentType: z.string(),
    lastUpdatedAt: z.string(),
    lastError: z.string(),
    toolUseId: z.string(),
    parentAgentId: z.string().nullable(),
  })
  .partial();
export type AgentMeta = z.infer<typeof AgentMeta>;

/** qwen keeps each sub-agent's recording, and a note on it, in a folder beside the chats. */
export const agentFolder = ({ id, recording }: Chat) => join(dirname(recording ?? ''), '../subagents', id);

export function agentFile(chat: Chat, agentId: string, extension: 'jsonl' | 'meta.json'): string {
  return join(agentFolder(chat), `agent-${agentId.replaceAll(/[^\w-]/g, '_')}.${extension}`);
}

export const readAgentMeta = (chat: Chat, agentId: string) =>
  parseJson(AgentMeta, readText(agentFile(chat, agentId, 'meta.json')));

export function agentState(chat: Chat, agentId: string): 'foreground' | 'background' | 'finished' {
  const meta = readAgentMeta(chat, agentId);
  if (meta?.isBackgrounded) return 'background';
  return meta?.status === 'completed' ? 'finished' : 'foreground';
}

/** A sub-agent's recorded calls of this tool and input, or the one with this id, each with how it ended. */
export function agentCalls(chat: Chat, call: Pick<OpenApproval, 'agent_id' | 'tool' | 'input'> & { call_id?: string }) {
  const calls: { id: string; status?: 'ok' | 'error' | 'cancelled' }[] = [];
  const isIt = (part: ReplyPart & { kind: 'call' }) =>
    call.call_id ? part.call_id === call.call_id : isSameCall({ ...part, agent_id: call.agent_id }, call);
  for (const { text } of readLines(agentFile(chat, call.agent_id ?? '', 'jsonl'), 0)) {
    const seen = translateRecord(text)?.seen;
    for (const part of seen?.kind === 'reply' ? seen.parts : [])
      if (part.kind === 'call' && isIt(part)) calls.push({ id: part.call_id });
    for (const { call_id, status } of seen?.kind === 'results' ? seen.results : []) {
      const ended = calls.findLast(({ id }) => id === call_id);
      if (ended) ended.status = status;
    }
  }
  return calls;
}
