import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Env } from '../../base/environment.ts';
import type { HistoryEntry } from '../../core/history.ts';
import { recordingPath } from './chats.ts';

export const NO_RESULT = 'The call was cut short, and no result was recorded.';
const SUMMARY_REPLY = 'Understood. I will go on from there.';

interface Step {
  type: 'user' | 'assistant' | 'tool_result';
  parts: object[];
  /** qwen's main branch draws a call without this as one that failed. */
  toolCallResult?: { callId: string; status: 'success' | 'error' };
}
type Call = Extract<HistoryEntry, { kind: 'call' }>;

/** Writes a new chat that qwen can resume with this history. Returns its id and the size of its recording. */
export function rebuildChat(workspace: string, entries: HistoryEntry[], env: Env): { id: string; size: number } {
  const id = randomUUID();
  const envelope = { sessionId: id, timestamp: new Date().toISOString(), cwd: workspace, version: '0' };
  let parentUuid: string | null = null;
  const lines = recordsOf(entries).map((record) => {
    const links = { parentUuid, uuid: (parentUuid = randomUUID()) };
    return `${JSON.stringify({ ...links, ...envelope, ...record })}\n`;
  });
  const bytes = Buffer.from(lines.join(''));
  const path = recordingPath(workspace, id, env);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes, { flag: 'wx', mode: 0o600, flush: true });
  return { id, size: bytes.length };
}

/** After a compression record, qwen still shows the earlier ones but gives the model only the summary. */
export function recordsOf(entries: HistoryEntry[]): object[] {
  const at = entries.findLastIndex(({ kind }) => kind === 'summary');
  const summary = entries[at];
  const usedIds = new Set<string>();
  const records = (part: HistoryEntry[]) =>
    stepsOf(part, usedIds).map(({ type, parts, toolCallResult }) => ({
      type,
      ...(toolCallResult && { toolCallResult }),
      message: { role: type === 'assistant' ? 'model' : 'user', parts },
    }));
  if (summary?.kind !== 'summary') return records(entries);
  const systemPayload = {
    info: { originalTokenCount: 0, newTokenCount: Math.ceil(summary.text.length / 4), compressionStatus: 1 },
    compressedHistory: [
      { role: 'user', parts: [{ text: summary.text }] },
      { role: 'model', parts: [{ text: SUMMARY_REPLY }] },
    ],
  };
  const compression = { type: 'system', subtype: 'chat_compression', systemPayload };
  return [...records(entries.slice(0, at)), compression, ...records(entries.slice(at + 1))];
}

/** Model APIs refuse a history unless each call has a plain, unique id, and its result comes right after it. */
function stepsOf(entries: HistoryEntry[], usedIds: Set<string>): Step[] {
  const outputs = outputsOf(entries);
  const steps: Step[] = [];
  let reply: object[] = [];
  let results: Step[] = [];
  const endReply = () => {
    if (reply.length > 0) steps.push({ type: 'assistant', parts: reply });
    steps.push(...results);
    [reply, results] = [[], []];
  };
  for (const entry of entries) {
    if (entry.kind === 'call') {
      const id = /^[\w-]{1,40}$/.test(entry.id) && !usedIds.has(entry.id) ? entry.id : randomUUID();
      usedIds.add(id);
      const name = entry.tool.replaceAll(/[^\w-]/g, '_').slice(0, 64) || 'unknown';
      const output = outputs.get(entry);
      reply.push({ functionCall: { id, name, args: entry.input } });
      results.push({
        type: 'tool_result',
        parts: [{ functionResponse: { id, name, response: output === undefined ? { error: NO_RESULT } : { output } } }],
        toolCallResult: { callId: id, status: output === undefined ? 'error' : 'success' },
      });
      continue;
    }
    endReply();
    if (entry.kind === 'assistant') reply.push({ text: entry.text });
    else if (entry.kind === 'user') steps.push({ type: 'user', parts: [{ text: entry.text }] });
  }
  endReply();
  return steps;
}

/** A result belongs to the latest call with its id. One without a call is dropped, and of several the last counts. */
function outputsOf(entries: HistoryEntry[]): Map<Call, string> {
  const calls = new Map<string, Call>();
  const outputs = new Map<Call, string>();
  for (const entry of entries) {
    if (entry.kind === 'call') calls.set(entry.id, entry);
    if (entry.kind !== 'result') continue;
    const call = calls.get(entry.id);
    if (call) outputs.set(call, entry.output);
  }
  return outputs;
}
