import type { EventOf, JournalEvent } from '../session/events.ts';
import { AGENT_NAME, type WireEvent } from '../wire/api.ts';

/** JSON spends at most six bytes on a character, so this much text fits the server's 10 MiB. */
export const MAX_ITEM_CHARS = 1_500_000;

interface Item {
  item_type: string;
  item_data: object;
  message_id?: string;
  agent_message_candidate?: true;
}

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
  if (outcome === 'interrupted')
    return notice('interrupted', 'Interrupted', 'The turn was stopped, or its tool calls were declined.');
  return outcome === 'failed' && error ? failure('llm', 'model_error', 'The model call failed', error) : undefined;
}

function denialItem({ verdict, by, phase, tool, reason }: EventOf<'policy_verdict'>): Item | undefined {
  if (verdict !== 'deny' || by === 'qwen') return undefined;
  const what = { prompt: 'The prompt', tool_call: `A call of ${tool}`, tool_result: `The result of ${tool}` }[phase];
  const caveat = phase === 'tool_result' ? ' qwen withholds a result from the model unless its tool failed.' : '';
  return notice(
    'policy_denied',
    `${what} was ${by === 'policy' ? 'denied by policy' : 'declined'}`,
    `${reason || 'No reason was given.'}${caveat}`,
  );
}

function chatItem({ cause }: EventOf<'chat'>): Item | undefined {
  if (cause === 'clear')
    return notice('chat_cleared', 'Chat cleared', 'qwen began a new chat and no longer sees the messages above.');
  if (cause === 'resume')
    return notice('chat_switched', 'Chat switched', 'qwen went on with an earlier chat and sees its history instead.');
  return undefined;
}

function itemOf(event: JournalEvent, journalId: string): Item | undefined {
  const agent = AGENT_NAME;
  switch (event.type) {
    case 'user_message':
      if (event.origin === 'qwen') return notice('automatic_prompt', 'qwen went on by itself', event.text);
      return {
        item_type: 'message',
        item_data: { role: 'user', content: [{ type: 'input_text', text: fit(event.text) }] },
        // Without it, a typed prompt would use up the oldest pending web message.
        agent_message_candidate: true,
      };
    case 'assistant_message': {
      const content = [{ type: 'output_text', text: fit(event.text) }];
      const item_data = { role: 'assistant', agent, content, interrupted: event.interrupted };
      return { item_type: 'message', item_data, message_id: previewId(journalId, event.preview) };
    }
    case 'reasoning':
      return {
        item_type: 'reasoning',
        item_data: { agent, summary: [], content: [{ type: 'reasoning_text', text: fit(event.text) }] },
      };
    case 'tool_call':
      return {
        item_type: 'function_call',
        item_data: { agent, name: event.tool, call_id: event.call_id, arguments: argumentsOf(event.input) },
      };
    case 'tool_result':
      return { item_type: 'function_call_output', item_data: { call_id: event.call_id, output: fit(event.output) } };
    case 'command': {
      const [, name = '', words = ''] = /^\/?(\S*)\s*(.*)$/s.exec(event.text.trim()) ?? [];
      return {
        item_type: 'slash_command',
        item_data: { agent, kind: 'command', name, arguments: words, output: fit(event.output) || undefined },
      };
    }
    case 'input_withdrawn':
      return notice('message_withdrawn', 'A message was not sent to qwen', `${event.reason}\n\n${event.text}`);
    case 'policy_verdict':
      return denialItem(event);
    case 'chat':
      return chatItem(event);
    case 'turn_end':
      return turnEndItem(event);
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
  const ids = { source_id: `${journalId}:${event.seq}`, response_id: responseId(journalId, event.turn ?? event.seq) };
  return { type: 'external_conversation_item', data: { ...item, ...ids } };
}

/** The conversation item that stands for a journal event on the server, if one does. */
export function wireItemOf(event: JournalEvent, journalId: string): WireEvent | undefined {
  const item = itemOf(event, journalId);
  return item && addressed(item, event, journalId);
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
