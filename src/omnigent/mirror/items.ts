import { MODEL_REQUEST } from '../../core/consent/asks.ts';
import { v5 as uuidV5 } from 'uuid';
import { excerpt } from '../../base/text.ts';
import type { AgentStep, EventOf, JournalEvent } from '../../core/events.ts';
import { AGENT_NAME, MAX_TITLE_LENGTH, MAX_TODOS, type WireEvent } from '../../wire/api.ts';
import { NOTICE_CODES, type ItemReport } from '../../wire/items.ts';
import { subjectInWords } from './subjects.ts';
import type { CallNote } from './call-notes.ts';

/** JSON spends at most six bytes on a character, so this much text fits the server's 10 MiB. */
export const MAX_ITEM_CHARS = 1_500_000;

const agent = AGENT_NAME;

type Item = ItemReport & { agent_message_candidate?: true };

export const responseId = (journalId: string, turn: number) => `qwen:${journalId}:${turn}`;
export const previewId = (journalId: string, preview: number) => `${journalId}:reply:${preview}`;

function fit(text: string): string {
  if (text.length <= MAX_ITEM_CHARS) return text;
  return `${text.slice(0, MAX_ITEM_CHARS)}\n[Cut to fit the server. \`omni-qwen transcript\` has all of it.]`;
}

function notice(code: string, title: string, message: string): Item {
  return { item_type: 'error', item_data: { source: 'harness', level: 'info', code, title, message: fit(message) } };
}

function failure(source: string, code: string, title: string, message: string): Item {
  return { item_type: 'error', item_data: { source, code, title, message: fit(message) } };
}

function argumentsOf(input: object): string {
  const json = JSON.stringify(input);
  return json.length <= MAX_ITEM_CHARS ? json : JSON.stringify({ cut: fit(json) });
}

function turnEndItem({ outcome, error }: EventOf<'turn_end'>): Item | undefined {
  // Omnigent's page adds its own "Interrupted", which outlasts a reload only under a reply that was cut short.
  if (outcome === 'interrupted')
    return notice('interrupted', 'The turn ended early', 'It was stopped, or its tool calls were declined.');
  if (outcome === 'over_budget') return notice('over_budget', 'The turn reached its budget', error ?? '');
  return outcome === 'failed' && error ? failure('llm', 'model_error', 'The model call failed', error) : undefined;
}

function denialItem(event: EventOf<'policy_verdict'>): Item | undefined {
  const { verdict, by, reason } = event;
  if (verdict === 'allow' && event.tool === MODEL_REQUEST)
    return notice('sent_unchecked', 'You let a text go to the model unchecked', reason);
  if (verdict !== 'deny' || by === 'qwen') return undefined;
  const title = `${subjectInWords(event)} was ${by === 'policy' ? 'denied by policy' : 'declined'}`;
  const sequel = event.phase === 'tool_result' ? ' The model got this reason in its place.' : '';
  return notice(NOTICE_CODES.denied, title, `${reason || 'No reason was given.'}${sequel}`);
}

function chatItem({ cause }: EventOf<'chat'>): Item | undefined {
  if (cause === 'clear')
    return notice(
      NOTICE_CODES.chatCleared,
      'Chat cleared',
      'qwen began a new chat and no longer sees the messages above.',
    );
  if (cause === 'resume')
    return notice(
      NOTICE_CODES.chatSwitched,
      'Chat switched',
      'qwen went on with an earlier chat and sees its history instead.',
    );
  return undefined;
}

/** What the main agent and a sub-agent both do. */
function stepItem(step: AgentStep, interrupted = false): Item {
  switch (step.type) {
    case 'user_message':
      return {
        item_type: 'message',
        item_data: { role: 'user', content: [{ type: 'input_text', text: fit(step.text) }] },
      };
    case 'assistant_message': {
      const content = [{ type: 'output_text', text: fit(step.text) }];
      return { item_type: 'message', item_data: { role: 'assistant', agent, content, interrupted } };
    }
    case 'reasoning':
      return {
        item_type: 'reasoning',
        item_data: { agent, summary: [], content: [{ type: 'reasoning_text', text: fit(step.text) }] },
      };
    case 'tool_call':
      return {
        item_type: 'function_call',
        item_data: { agent, name: step.tool, call_id: step.call_id, arguments: argumentsOf(step.input) },
      };
    case 'tool_result': {
      const { call_id, status: call_status, diff } = step;
      return { item_type: 'function_call_output', item_data: { call_id, output: fit(step.output), call_status, diff } };
    }
  }
}

const withData = (item: Item, more?: object): Item => ({ ...item, item_data: { ...item.item_data, ...more } });

function promptItem(event: EventOf<'user_message'>): Item {
  const { origin, attachments, text } = event;
  // Without the mark, a typed prompt would use up the oldest pending web message. Attachments alone must do so.
  return {
    ...withData(stepItem(event), { origin, attachments }),
    agent_message_candidate: text.trim() ? true : undefined,
  };
}

function itemOf(event: JournalEvent, journalId: string, sessionId: string): Item | undefined {
  switch (event.type) {
    case 'user_message':
      if (event.origin === 'qwen') return notice(NOTICE_CODES.automaticPrompt, 'qwen went on by itself', event.text);
      return promptItem(event);
    case 'assistant_message':
      return { ...stepItem(event, event.interrupted), message_id: previewId(journalId, event.preview) };
    case 'reasoning':
    case 'tool_call':
    case 'tool_result':
      return stepItem(event);
    case 'agent_step':
      return stepItem(event.step);
    case 'shell_command':
      return { item_type: 'terminal_command', item_data: { kind: 'input', input: fit(event.text) } };
    case 'summary': {
      // It covers all up to itself, and this is how the server derives an item's id.
      const ownId = uuidV5(`omnigent-external-item:${sessionId}:${journalId}:${event.seq}`, uuidV5.URL);
      const item_data = {
        summary: fit(event.text),
        last_item_id: ownId.replaceAll('-', ''),
        token_count: event.tokens,
      };
      return { item_type: 'compaction', item_data };
    }
    case 'command': {
      const [, name = '', words = ''] = /^\/?(\S*)\s*(.*)$/s.exec(event.text.trim()) ?? [];
      const [output, is_remote] = [fit(event.output) || undefined, event.input_id ? true : undefined];
      return {
        item_type: 'slash_command',
        item_data: { agent, kind: 'command', name, arguments: words, output, is_remote },
      };
    }
    case 'input_withdrawn':
      return notice(
        NOTICE_CODES.messageWithdrawn,
        'A message was not sent to qwen',
        `${event.reason}\n\n${event.text}`,
      );
    case 'policy_verdict':
      return denialItem(event);
    case 'chat':
      return chatItem(event);
    case 'turn_end':
      return turnEndItem(event);
    case 'budget_reached':
      // The end of a turn says the same.
      return event.turn === undefined
        ? notice('over_budget', "A sub-agent's call was refused", event.message)
        : undefined;
    case 'notice':
      return notice(event.code, event.title, event.text);
    case 'session_end':
      return event.reason === 'crashed' || event.reason === 'ungoverned'
        ? failure('harness', 'qwen_crashed', 'qwen ended unexpectedly', event.message)
        : undefined;
    default:
      return undefined;
  }
}

function addressed(item: Item, event: JournalEvent, journalId: string): WireEvent {
  const turn = event.type === 'agent_step' ? 0 : (event.turn ?? event.seq);
  const ids = { source_id: `${journalId}:${event.seq}`, response_id: responseId(journalId, turn) };
  const input_id = 'input_id' in event ? event.input_id : undefined;
  return { type: 'external_conversation_item', data: { ...item, ...ids, input_id } };
}

/** Omnigent's list of sub-agents has only Done and Failed. Its line in the parent's transcript also has Stopped. */
function agentStatusOf(event: EventOf<'agent_start' | 'agent_end'>) {
  if (event.type === 'agent_start') return { status: 'running' };
  if (event.outcome === 'interrupted')
    return { status: 'failed', turn_outcome: 'cancelled', output: 'It was stopped before it finished.' };
  return event.outcome === 'failed'
    ? { status: 'failed', output: fit(event.error ?? 'qwen gave no cause.') }
    : { status: 'idle' };
}

/** News that is no item, and that does no harm when it is sent again in its place in the order. */
function updateOf(event: JournalEvent, journalId: string): WireEvent | undefined {
  switch (event.type) {
    case 'compaction':
      return { type: 'external_compaction_status', data: { status: event.status } };
    case 'title':
      return { type: 'external_session_title', data: { title: excerpt(event.title, MAX_TITLE_LENGTH) } };
    case 'todos': {
      // The server drops an entry that has no activeForm.
      const todos = event.todos.slice(0, MAX_TODOS).map((todo) => ({ ...todo, activeForm: todo.content }));
      return { type: 'external_session_todos', data: { todos } };
    }
    case 'agent_start':
    case 'agent_end':
      return {
        type: 'external_session_status',
        data: { ...agentStatusOf(event), response_id: responseId(journalId, 0) },
      };
    default:
      return undefined;
  }
}

/** For a stopped call qwen records a text that it does not send, and which says that a killed command completed. */
function asStopped({ item_data }: Item, note?: CallNote) {
  const isStopped = item_data.call_status === 'cancelled' && !note?.is_refused;
  return isStopped && { output: 'It was stopped, and the model got no output from it.' };
}

/** What stands for a journal event on the server, if anything does. */
export function wireItemOf(
  event: JournalEvent,
  journalId: string,
  sessionId: string,
  note?: CallNote,
): WireEvent | undefined {
  const item = itemOf(event, journalId, sessionId);
  return item
    ? addressed(withData(item, { ...note, ...asStopped(item, note) }), event, journalId)
    : updateOf(event, journalId);
}

/** Takes the place, and the source id, of an item that the server will not store. */
export function standInFor(event: JournalEvent, journalId: string, cause: string): WireEvent {
  const message = `${cause} \`omni-qwen transcript\` has it, as event ${event.seq}.`;
  return addressed(
    failure('harness', 'item_refused', `A ${event.type.replaceAll('_', ' ')} is missing here`, message),
    event,
    journalId,
  );
}
