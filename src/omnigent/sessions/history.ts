import * as z from 'zod';
import { Failure } from '../../base/failure.ts';
import { parseJson } from '../../base/files.ts';
import { ToolInput } from '../../core/values.ts';
import { landmarkOf, type History, type HistoryEntry } from '../../core/history.ts';
import { listOf } from '../../wire/api.ts';
import { Item, NOTICE_CODES } from '../../wire/items.ts';
import type { RemoteSession } from './remote.ts';

const MAX_HISTORY_CHARS = 100_000_000;

/** The codes of Omnigent's errors that follow a message which never reached the agent. */
const UNDELIVERED = /^runner_failed_to_start$|native_prompt_not_recorded$/;

/** The response id of an item from a journal. */
const JOURNALED = /^qwen:(\w+):(\d+)$/;

/** What the model of a session has seen, as far as the server's items tell. */
export async function fetchHistory({ client, path }: RemoteSession): Promise<History> {
  const items: unknown[] = [];
  let chars = 0;
  for (let after = ''; ;) {
    const page = await client.request('GET', `${path}/items?limit=500${after}`, listOf(z.unknown()));
    items.push(...page.data);
    chars += JSON.stringify(page.data).length;
    if (chars > MAX_HISTORY_CHARS) {
      const message = `The session has over ${MAX_HISTORY_CHARS / 1e6} million characters, too many to rebuild.`;
      throw new Failure('limit', message, 'Resume it on the machine that has its recording, or start a new session.');
    }
    if (!page.has_more || !page.last_id) return historyOf(items);
    after = `&after=${encodeURIComponent(page.last_id)}`;
  }
}

export function historyOf(all: unknown[]): History {
  const parsed = z.array(Item).parse(all);
  const items = withoutUnheard(since(NOTICE_CODES.chatCleared, parsed));
  return {
    entries: entriesOf(withSummaryInPlace(items)),
    landmarks: since(NOTICE_CODES.chatSwitched, items).flatMap(landmarksOf),
    end: endOf(parsed),
  };
}

const isStep = ({ type, role }: Item) => type === 'function_call' || role === 'assistant';

function endOf(items: Item[]): History['end'] {
  const last = items.findLast(({ response_id }) => JOURNALED.test(response_id));
  const [id, journalId, turn] = JOURNALED.exec(last?.response_id ?? '') ?? [];
  const steps = items.filter((item) => item.response_id === id && isStep(item)).length;
  return journalId ? { journalId, turn: Number(turn), steps } : undefined;
}

const since = (notice: string, items: Item[]) => items.slice(items.findLastIndex(({ code }) => code === notice) + 1);

/** Leaves out the prompts that were denied, lost or taken back, and the server's own reply to a denied one. */
function withoutUnheard(items: Item[]): Item[] {
  const heard: Item[] = [];
  const answered = new Set(items.filter(isStep).map((item) => item.response_id));
  for (const item of items) {
    // In a turn in which the model did nothing, only the prompt can have been denied.
    const isPromptDenied = item.code === NOTICE_CODES.denied && !answered.has(item.response_id);
    const isTakenBack = item.code === NOTICE_CODES.promptTakenBack;
    if (isPromptDenied || isTakenBack || item.code === NOTICE_CODES.promptBlocked || UNDELIVERED.test(item.code)) {
      const index = heard.findLastIndex(({ role }) => role === 'user');
      // qwen can tell of a prompt that it took back after the end of its turn.
      if (heard[index] && (isTakenBack || heard[index].response_id === item.response_id)) heard.splice(index, 1);
    } else if (!item.response_id.startsWith('deny_')) {
      heard.push(item);
    }
  }
  return heard;
}

/** Only the latest summary counts. It goes right after the last item that it covers, where that is known. */
function withSummaryInPlace(items: Item[]): Item[] {
  const at = items.findLastIndex(({ type, summary }) => type === 'compaction' && summary.trim());
  const summary = items[at];
  const others = (part: Item[]) => part.filter(({ type }) => type !== 'compaction');
  if (!summary) return others(items);
  const end = items.slice(0, at).findIndex(({ id }) => id === summary.last_item_id) + 1 || at;
  return [...others(items.slice(0, end)), summary, ...others(items.slice(end))];
}

function entriesOf(items: Item[]): HistoryEntry[] {
  const entries: HistoryEntry[] = [];
  // Most slash commands never reach the model. One that the model answered was a prompt.
  let command: Item | undefined;
  for (const item of items) {
    if (item.type === 'slash_command') command = item;
    const entry = entryOf(item);
    if (!entry) continue;
    const isAnswer = (entry.kind === 'assistant' || entry.kind === 'call') && entries.at(-1)?.kind !== 'result';
    if (command && (isAnswer || item.is_meta))
      entries.push({ kind: 'user', text: `/${command.name} ${command.arguments}`.trim() });
    command = undefined;
    entries.push(entry);
  }
  return entries;
}

function entryOf(item: Item): HistoryEntry | undefined {
  const said = (kind: 'user' | 'assistant' | 'summary', text: string) => (text.trim() ? { kind, text } : undefined);
  switch (item.type) {
    // An `is_meta` message is hidden from people, not from the model.
    case 'message':
      return item.role === 'user' || item.role === 'assistant' ? said(item.role, wordsOf(item)) : undefined;
    case 'function_call': {
      const input = parseJson(ToolInput, item.arguments || '{}') ?? { input: item.arguments };
      return { kind: 'call', id: item.call_id, tool: item.name, input };
    }
    case 'function_call_output':
      return { kind: 'result', id: item.call_id, output: item.output };
    case 'terminal_command':
      if (item.kind === 'input') return said('user', `I ran this shell command:\n${item.input}`);
      return said('user', `It printed:\n${[item.stdout, item.stderr].filter(Boolean).join('\n') || '(nothing)'}`);
    case 'compaction':
      return said('summary', item.summary);
    default:
      return undefined;
  }
}

function wordsOf({ content }: Item): string {
  const words = content.map(({ type, text, filename }) =>
    /image|file/.test(type) ? `[Attached earlier, no longer available: ${filename || 'an unnamed file'}]` : text,
  );
  return words.filter(Boolean).join('\n\n');
}

function landmarksOf(item: Item): string[] {
  if (item.type === 'function_call') return [item.call_id];
  return item.role === 'assistant' && !item.interrupted ? [landmarkOf(wordsOf(item))] : [];
}
