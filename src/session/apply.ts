import { applyToAgents } from './agents.ts';
import { applyToApprovals, applyToAsks } from './apply-questions.ts';
import type { EventOf, JournalEvent } from './events.ts';
import type { SessionState, Turn } from './state.ts';
import { combineTokens } from './values.ts';
import { lastWords } from './turns.ts';

/** More than the server keeps pending, so that any message that it can send again is recognised. */
const REMEMBERED_INPUTS = 256;
const MAX_LATE_CALLS = 100;

/** Folds one event into `state`. Replaying a journal through this gives the state that its writer had. */
export function apply(state: SessionState, event: JournalEvent): void {
  const at = Date.parse(event.at);
  state.seq = event.seq;
  Object.assign(state.position, event.src);
  if (state.turn) applyToTurn(state.turn, event, at);
  applyToQueue(state, event, at);
  applyToApprovals(state, event);
  applyToAsks(state, event);
  applyToAgents(state, event, at);

  switch (event.type) {
    case 'launch':
      return applyLaunch(state, event);
    case 'chat':
      return applyChat(state, event, at);
    case 'relaunch':
      state.ready = false;
      return;
    case 'tool_call':
      if (!state.turn)
        state.lateCalls = [...state.lateCalls, { call_id: event.call_id, tool: event.tool }].slice(-MAX_LATE_CALLS);
      return;
    case 'tool_result':
      state.lateCalls = state.lateCalls.filter(({ call_id }) => call_id !== event.call_id);
      return;
    case 'approval_mode':
      state.approvalMode = event.mode;
      return;
    case 'notice':
      state.streamLost ||= event.code === 'stream_lost';
      return;
    case 'title':
      state.title = event.title;
      return;
    case 'model':
      state.model = event.model;
      return;
    case 'todos':
      state.hasTodos = event.todos.length > 0;
      return;
    case 'compaction':
      state.isCompacting = event.status === 'in_progress';
      return;
    case 'shell_command':
      state.shellAt = at;
      return;
    case 'turn_start':
      state.turn = { id: event.seq, at, stage: 'prompted', calls: [] };
      state.preview = event.seq;
      return;
    case 'user_message':
      state.firstPrompt ??= event.text.slice(0, 200);
      return;
    case 'assistant_message':
      state.preview = event.seq;
      return;
    case 'usage':
      Object.assign(state.usage, combineTokens(state.usage, event));
      return;
    case 'context':
      state.model = event.model ?? state.model;
      state.usage.context_tokens = event.tokens;
      state.usage.context_window = event.window ?? state.usage.context_window;
      return;
    case 'turn_end':
      state.lastTurn = {
        id: state.turn?.id ?? event.seq,
        at: state.turn?.at ?? at,
        outcome: event.outcome,
        completion: state.turn?.ending?.lastWords ? state.turn.ending : undefined,
        cutShortAt: state.turn?.stage === 'cut_short' ? state.turn.lastWords : undefined,
      };
      state.turn = null;
      return;
    case 'session_end':
      state.end = { reason: event.reason, message: event.message };
      return;
  }
}

function applyLaunch(state: SessionState, event: EventOf<'launch'>): void {
  if (event.chat_id !== state.chat.id) state.chat = { id: event.chat_id, recording: null, since: 0, qwenPid: 0 };
  state.position.recording = event.recording_offset ?? state.position.recording;
  state.runnerId = event.runner_id;
  state.ready = false;
  state.end = null;
  // The server's total is the larger one when another runner had the session in between.
  Object.assign(state.usage, combineTokens(state.usage, event.usage, Math.max));
}

function applyChat(state: SessionState, event: EventOf<'chat'>, at: number): void {
  const switched = event.chat_id !== state.chat.id;
  const since = switched ? at : state.chat.since;
  state.chat = { id: event.chat_id, recording: event.recording, since, qwenPid: event.qwen_pid };
  state.model = event.model ?? state.model;
  state.ready = true;
  if (event.cause === 'start') [state.readyAt, state.streamLost] = [at, false];
  if (switched) state.position.recording = 0;
  if (event.cause === 'clear') state.usage.context_tokens = 0;
}

function applyToTurn(turn: Turn, event: JournalEvent, at: number): void {
  // Another Stop hook, or typed text, can send the model back to work. An older record is merely late.
  const isMoreWork = event.type === 'tool_call' || event.type === 'user_message';
  if (isMoreWork && turn.ending && at > turn.ending.at) turn.ending = undefined;

  switch (event.type) {
    case 'usage':
      if (!event.side) turn.stage = 'responded';
      return;
    case 'user_message':
      if (turn.stage !== 'prompted') turn.stage = 'working';
      turn.fromWeb = (turn.fromWeb ?? true) && event.origin === 'web';
      return;
    case 'assistant_message':
      turn.stage = event.interrupted ? 'cut_short' : 'replied';
      turn.lastWords = lastWords(event.text);
      return;
    case 'tool_call':
      turn.stage = 'working';
      turn.calls.push({ call_id: event.call_id, tool: event.tool });
      return;
    case 'tool_result':
      if (turn.stage !== 'cut_short') turn.stage = 'working';
      turn.calls = turn.calls.filter((call) => call.call_id !== event.call_id);
      return;
    case 'model_error':
      turn.stage = 'errored';
      turn.error = event.message;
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

function applyToQueue(state: SessionState, event: JournalEvent, at: number): void {
  if (event.type === 'input_queued') {
    const { input_id, text, origin, written } = event;
    state.queue.push({ input_id, text, origin, ...(written && { written }) });
    state.recentInputs = [...state.recentInputs, event.input_id].slice(-REMEMBERED_INPUTS);
  } else if (event.type === 'input_submitted') {
    const input = state.queue.find(({ input_id }) => input_id === event.input_id);
    if (input) input.submitted = { seq: event.seq, at };
  } else if (event.type === 'command_ran') {
    for (const { submitted } of state.queue) if (submitted) submitted.ranAt = at;
  } else if (event.type === 'chat' && event.cause === 'start') {
    // A qwen that relaunched itself has forgotten what it was handed and had not shown.
    for (const input of state.queue) input.submitted = undefined;
  } else if ('input_id' in event) {
    state.queue = state.queue.filter(({ input_id }) => input_id !== event.input_id);
  }
}
