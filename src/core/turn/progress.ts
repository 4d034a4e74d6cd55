import type { JournalEvent } from '../events.ts';
import type { Turn } from '../state.ts';
import { lastWords } from './replies.ts';

/** Folds an event into the open turn. */
export function applyToTurn(turn: Turn, event: JournalEvent, at: number): void {
  // Another Stop hook, or typed text, can send the model back to work. An older record is merely late.
  const isMoreWork = event.type === 'tool_call' || event.type === 'user_message';
  if (isMoreWork && turn.ending && at > turn.ending.at) turn.ending = undefined;
  // An earlier turn's model call says nothing of this one.
  if ((event.type === 'usage' || event.type === 'model_error') && at < turn.at) return;

  switch (event.type) {
    case 'usage':
      if (event.side) return;
      // A further response means that qwen has discarded the held calls, with the text that came with them.
      if (turn.heldCalls) turn.heldCalls = turn.parts = undefined;
      Object.assign(turn, { stage: 'responded', hasResponse: true, isCutOff: event.cut_off });
      return;
    case 'user_message':
      if (turn.stage !== 'prompted') turn.stage = 'working';
      turn.prompt ??= lastWords(event.text);
      if (event.origin !== 'qwen' && event.origin !== 'child')
        (turn.senders ??= []).push(event.input_id ?? event.origin);
      turn.fromWeb = (turn.fromWeb ?? true) && event.origin === 'web';
      return;
    case 'reasoning':
      turn.hasThought = true;
      return;
    case 'reply_part':
      (turn.parts ??= []).push({ text: event.text, prompt_tokens: event.prompt_tokens, unfinished: event.unfinished });
      turn.stage = event.unfinished ? 'cut_short' : 'replied';
      turn.lastWords = lastWords(event.text);
      turn.hasResponse = false;
      return;
    case 'assistant_message':
      turn.stage = event.interrupted ? 'cut_short' : 'replied';
      turn.lastWords = lastWords(event.text);
      turn.parts = undefined;
      return;
    case 'call_cleared':
    case 'call_asked':
    case 'approval_asked':
      turn.lastAsked = event.call_id;
      return;
    case 'calls_held':
      Object.assign(turn, { stage: 'working', heldCalls: event.calls, lastCall: event.calls.at(-1)?.call_id });
      return;
    case 'tool_call':
      Object.assign(turn, {
        stage: 'working',
        heldCalls: undefined,
        lastCall: event.call_id,
        lastWords: undefined,
        hasThought: false,
      });
      turn.calls.push({ call_id: event.call_id, tool: event.tool, ...(turn.hasResponse && { isStarted: true }) });
      return;
    case 'tool_result':
      if (turn.stage !== 'cut_short') turn.stage = 'working';
      turn.calls = turn.calls.filter((call) => call.call_id !== event.call_id);
      turn.hasResponse = false;
      return;
    case 'interrupt':
      turn.stop = { by: event.by, seq: event.seq };
      return;
    case 'budget_reached':
      turn.overBudget = { limit: event.limit, message: event.message };
      return;
    case 'model_error':
      Object.assign(turn, { stage: 'errored', error: event.message, hasResponse: false });
      return;
    case 'turn_ending':
      turn.ending = {
        outcome: event.outcome,
        at,
        lastWords: event.last_words,
        background_tasks: event.background_tasks,
      };
      turn.error = event.error ?? turn.error;
      return;
  }
}
