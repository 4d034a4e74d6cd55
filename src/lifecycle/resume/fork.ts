// A fork of a session of this machine starts from that one's own files, which have more than the server's items.
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import type { Surroundings } from '../../base/environment.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { journalIdOf, openJournalId, readJournal } from '../../bridge/journal.ts';
import { apply } from '../../core/apply.ts';
import type { JournalEvent, SessionEvent } from '../../core/events.ts';
import type { History, HistoryEntry } from '../../core/history.ts';
import { markdownOf } from '../../core/markdown.ts';
import { initialState } from '../../core/state.ts';
import { hasLandmarks } from '../../qwen/history/chats.ts';
import { endOfPromptAfter } from '../../qwen/history/import.ts';
import { copyRecording } from '../../qwen/history/stored-chats.ts';
import { attachmentFolder, attachmentFoldersOf } from '../../qwen/scratch.ts';

type End = NonNullable<History['end']>;

const isStep = ({ type }: JournalEvent) => type === 'tool_call' || type === 'assistant_message';

/** Where the source stood at the fork's last item: its latest event, and its place in qwen's recording. */
function placeOf(source: Bridge, { turn, steps }: End) {
  const state = initialState();
  const recordings = new Map<string, string>();
  let place = { seq: 0, chatId: '', offset: 0, isPrompted: false };
  let stepsLeft = steps;
  for (const { events } of readJournal(source.journal)) {
    for (const event of events) apply(state, event);
    const { id, recording } = state.chat;
    // An imported history comes ahead of the event that names its chat.
    if (recording) recordings.set(id, recording).set('', recordings.get('') ?? recording);
    const own = events.filter((event) => (event.turn ?? event.seq) === turn);
    // A fork that was made during the turn has only the first of its steps.
    const isBeyond = stepsLeft === 0 && own.some(({ type }) => type === 'reply_part');
    stepsLeft -= isBeyond ? 1 : own.filter(isStep).length;
    if (own.length > 0 && stepsLeft >= 0)
      place = {
        seq: state.seq,
        chatId: id,
        offset: state.position.recording,
        isPrompted: state.turn?.stage === 'prompted',
      };
  }
  const recording = recordings.get(place.chatId);
  // A prompt is journaled from its hook, ahead of its record.
  const afterPrompt = recording && place.isPrompted ? endOfPromptAfter(recording, place.offset) : undefined;
  return { seq: place.seq, recording, offset: afterPrompt ?? place.offset };
}

function eventOf(entry: HistoryEntry): SessionEvent {
  const { kind } = entry;
  if (kind === 'call') return { type: 'tool_call', call_id: entry.id, tool: entry.tool, input: entry.input };
  if (kind === 'result')
    return { type: 'tool_result', call_id: entry.id, tool: '', output: entry.output, status: 'ok' };
  if (kind === 'user') return { type: 'user_message', text: entry.text, origin: 'web' };
  if (kind === 'summary') return { type: 'summary', text: entry.text, tokens: 0 };
  return { type: 'assistant_message', text: entry.text, interrupted: false, preview: 0 };
}

/** They are no part of the session's own journal, so they have no number in it. */
function inherit(bridge: Bridge, events: (SessionEvent & { at: string })[]): void {
  const lines = events.map((event) =>
    JSON.stringify({ ...event, seq: 0, turn: undefined, src: undefined, more: undefined }),
  );
  appendFileSync(bridge.inherited, lines.map((line) => `${line}\n`).join(''), { mode: 0o600 });
}

/**
 * For a session that has a history and no journal. Stores that history for its transcript, and copies its source's
 * recording and attachments if they are here. Returns the copied chat, if there is one.
 */
export function takeOverHistory(bridge: Bridge, { entries, landmarks, end }: History, surroundings: Surroundings) {
  const { workspace, env } = surroundings;
  const source = end && Bridge.list(env).find(({ journal }) => journalIdOf(journal) === end.journalId);
  rmSync(bridge.inherited, { force: true });
  if (!source) {
    const at = new Date().toISOString();
    if (entries.length > 0)
      inherit(
        bridge,
        entries.map((entry) => ({ ...eventOf(entry), at })),
      );
    return undefined;
  }
  const { seq, recording, offset } = placeOf(source, end);
  for (const events of source.transcript())
    inherit(
      bridge,
      events.filter((event) => event.seq <= seq && markdownOf(event) !== undefined),
    );
  if (!recording || offset === 0 || !hasLandmarks(recording, landmarks, offset)) return undefined;

  const attached = attachmentFoldersOf(source, env);
  const own = attachmentFolder({ workspace, journalId: openJournalId(bridge.journal), recording });
  for (const folder of attached) cpSync(folder, own, { recursive: true });
  const rewrite = (line: string) => attached.reduce((text, folder) => text.replaceAll(folder, () => own), line);
  return copyRecording(recording, surroundings, { end: offset, rewrite });
}
