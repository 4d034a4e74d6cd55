import { appendFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJournal } from '../../src/bridge/journal.ts';
import { Ledger } from '../../src/bridge/ledger.ts';
import { NO_TOKENS } from '../../src/core/values.ts';
import { Reader } from '../../src/qwen/read/reader.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { CURRENT } from './dialects.js';

const TOLD = {
  user_message: ({ text }) => `user: ${text}`,
  assistant_message: ({ text, interrupted }) => `${interrupted ? 'cut short' : 'reply'}: ${text}`,
  tool_call: ({ call_id }) => `call: ${call_id}`,
  tool_result: ({ status, output }) => `${status}: ${output}`,
  command: ({ text }) => `command: ${text}`,
  compaction: ({ status }) => `compaction: ${status}`,
  summary: ({ text }) => `summary: ${text}`,
  notice: ({ code }) => `notice: ${code}`,
  input_withdrawn: ({ text }) => `withdrawn: ${text}`,
  turn_end: ({ outcome }) => `end: ${outcome}`,
};

/** Plays qwen to a reader, in the shapes of test/captures. Each record reaches the disk `lagMs` after the one before. */
export function actAsQwen(t, lagMs, dialect = CURRENT) {
  t.mock.timers.enable({ apis: ['Date'], now: Date.parse('2026-01-01') });
  const bridge = scratchBridge(t);
  const stream = join(bridge.qwenDir, 'stream-1.ndjson');
  const ledger = new Ledger(bridge);
  const reader = new Reader(ledger, () => {}, dialect);
  const unwritten = [];
  let recording = join(bridge.dir, 'chat.jsonl');
  const now = () => new Date().toISOString();

  function pass(ms) {
    t.mock.timers.tick(ms);
    while (unwritten[0]?.due <= Date.now()) appendFileSync(recording, unwritten.shift().line);
    while (reader.read() === 0);
  }
  function record(fields) {
    const due = Math.max(Date.now(), unwritten.at(-1)?.due ?? 0) + lagMs;
    unwritten.push({ due, line: `${JSON.stringify({ type: 'system', timestamp: now(), ...fields })}\n` });
    pass(10);
  }
  function hook(hook_event_name, fields) {
    const payload = { hook_event_name, session_id: 'chat', timestamp: now(), transcript_path: recording, ...fields };
    writeFileSync(join(bridge.qwenDir, `hook-7-${Date.now()}.json`), JSON.stringify(payload));
    pass(10);
  }
  function emit(...lines) {
    appendFileSync(stream, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    utimesSync(stream, new Date(), new Date());
    pass(10);
  }
  const edge = (type) => ({ type: 'stream_event', event: { type } });
  const telemetry = (name, fields) =>
    record({
      systemPayload: { uiEvent: { 'event.name': `qwen-code.${name}`, prompt_id: 'chat########0', ...fields } },
    });

  const qwen = {
    ledger,
    record,
    hook,
    announce(text) {
      emit({ type: 'user', message: { content: [{ type: 'text', text }] } });
      hook('UserPromptSubmit', { submitted_prompt: text });
    },
    recordPrompt: (text) => record({ type: 'user', message: { parts: [{ text }] } }),
    prompt(text) {
      qwen.announce(text);
      qwen.recordPrompt(text);
    },
    /** A background agent's report, with which qwen begins a turn by itself. */
    reports(displayText) {
      emit({ type: 'user', message: { content: [{ type: 'text', text: '<task-notification>' }] } });
      const message = { parts: [{ text: '<task-notification>' }] };
      record({ type: 'user', subtype: 'notification', message, systemPayload: { displayText } });
    },
    streams(text, id) {
      const content = [{ type: 'text', text }, ...(id ? [{ type: 'tool_use', id }] : [])];
      emit(edge('message_start'), { type: 'assistant', message: { content } }, edge('message_stop'));
    },
    /** The record of a reply. A `whole` one follows that of its model call. */
    replies(text, { id, whole = true, promptTokens = whole ? 1000 : undefined } = {}) {
      if (whole) telemetry('api_response');
      const parts = [{ text }, ...(id ? [{ functionCall: { id, name: 'edit', args: {} } }] : [])];
      record({
        type: 'assistant',
        message: { parts },
        usageMetadata: promptTokens && { promptTokenCount: promptTokens },
      });
    },
    fails: (error_message) => telemetry('api_error', { error_message }),
    result(id, output, status = 'success') {
      const parts = [{ functionResponse: { id, name: 'edit', response: { output } } }];
      record({ type: 'tool_result', message: { parts }, toolCallResult: { status } });
    },
    command(rawCommand, text) {
      record({ systemPayload: { phase: 'invocation', rawCommand, sentToModel: false } });
      record({ systemPayload: { phase: 'result', rawCommand, outputHistoryItems: [{ text }] } });
    },
    moveRecording(name) {
      while (unwritten.length > 0) pass(100);
      renameSync(recording, (recording = join(bridge.dir, name)));
    },
    stop: (last_assistant_message) => hook('Stop', { last_assistant_message }),
    idle: (fields) => hook('Notification', { notification_type: 'idle_prompt', ...fields }),
    wait(ms) {
      for (let left = ms; left > 0; left -= 500) pass(500);
    },
    /** What a person would read, as soon as the last record is written. */
    story() {
      while (unwritten.length > 0) pass(500);
      return [...readJournal(bridge.journal)].flatMap(({ events }) => events.flatMap((e) => TOLD[e.type]?.(e) ?? []));
    },
  };
  ledger.record([{ type: 'launch', runner_id: 'runner', chat_id: 'chat', usage: NO_TOKENS }]);
  emit({ type: 'system' });
  hook('SessionStart', { source: 'startup' });
  return qwen;
}
