import { endAgents } from './agents.ts';
import { settleApproval } from './approvals.ts';
import { abandonCompaction, completeCompaction, failCompaction } from './compaction.ts';
import type { SessionEvent } from './events.ts';
import { stepOfPart, type Observation } from './observations.ts';
import { commandInFlight, commandTurn, messagesIn } from './queue.ts';
import type { SessionState } from './state.ts';
import { endTurn, lastWords } from './turns.ts';

type Seen<Kind extends Observation['kind']> = Extract<Observation, { kind: Kind }>;

const TURN_START = { type: 'turn_start' } as const;

/** The events that follow from something that qwen did at time `at`. */
export function observe(state: SessionState, seen: Observation, at: number): SessionEvent[] {
  const hasGoneOn = ['chat', 'prompt', 'reply', 'idle'].includes(seen.kind);
  return [...(hasGoneOn ? abandonCompaction(state) : []), ...eventsOf(state, seen, at)];
}

function eventsOf(state: SessionState, seen: Observation, at: number): SessionEvent[] {
  switch (seen.kind) {
    case 'chat':
      return observeChat(state, seen);
    case 'prompt':
      return [...endTurn(state), TURN_START, ...messagesIn(state, seen.text)];
    case 'recorded_prompt':
      return observeRecordedPrompt(state, seen, at);
    case 'reply':
      return observeReply(state, seen, at);
    case 'results':
      return [
        ...seen.results.flatMap((result) => observeResult(state, result)),
        ...(seen.todos ? [{ type: 'todos', todos: seen.todos } as const] : []),
      ];
    case 'command':
      return [
        ...(seen.model ? [{ type: 'model', model: seen.model } as const] : []),
        ...(seen.declined ? failCompaction(seen.declined) : []),
        ...observeCommand(state, seen),
      ];
    case 'command_ran':
      return commandInFlight(state)?.text.trim() === seen.text.trim() ? [{ type: 'command_ran' }] : [];
    case 'compacted':
      return completeCompaction(state, seen.summary, seen.tokens);
    case 'title':
      // qwen writes its title again every so often.
      return seen.title === state.title ? [] : [{ type: 'title', title: seen.title }];
    case 'ending':
      return state.turn && at >= state.turn.at
        ? [
            {
              type: 'turn_ending',
              outcome: seen.outcome,
              error: seen.error,
              last_words: seen.reply && lastWords(seen.reply),
              background_tasks: seen.backgroundTasks,
            },
          ]
        : [];
    case 'idle':
      return observeIdle(state, seen, at);
    case 'response':
      return state.approvals
        .filter(({ approval_id }) => approval_id === seen.approval_id)
        .map((approval) => settleApproval(approval, seen.allowed ?? false));
    case 'fact':
      return [seen.event];
  }
}

/** Opens a turn for work that no prompt announced, unless qwen has already reported that work over. */
function withinTurn(state: SessionState, at: number, events: SessionEvent[]): SessionEvent[] {
  return state.turn || at <= state.position.idle_at || events.length === 0 ? events : [TURN_START, ...events];
}

function observeChat(state: SessionState, { chat }: Seen<'chat'>): SessionEvent[] {
  // A launch with --resume reports "resume" too, and is no switch of chats.
  const cause = chat.chat_id === state.chat.id && chat.qwen_pid !== state.chat.qwenPid ? 'start' : chat.cause;
  const command = cause === 'start' ? undefined : commandInFlight(state);
  const todos = state.hasTodos && chat.chat_id !== state.chat.id ? [{ type: 'todos' as const, todos: [] }] : [];
  return [
    ...endAgents(state),
    ...endTurn(state),
    ...(command ? commandTurn(command) : []),
    ...todos,
    { ...chat, cause },
  ];
}

function observeRecordedPrompt(
  state: SessionState,
  { text, how }: Seen<'recorded_prompt'>,
  at: number,
): SessionEvent[] {
  if (how === 'steering') return withinTurn(state, at, messagesIn(state, text));
  if (how === 'automatic') return withinTurn(state, at, [{ type: 'user_message', text, origin: 'qwen' }]);
  const announcedByHook = state.turn?.stage === 'prompted' || at <= state.position.idle_at;
  return announcedByHook ? [] : [...endTurn(state), TURN_START, ...messagesIn(state, text)];
}

function observeReply(state: SessionState, { parts, metered, context }: Seen<'reply'>, at: number): SessionEvent[] {
  const { turn, lastTurn, preview } = state;
  const isOfStoppedTurn = !metered && lastTurn?.outcome === 'interrupted' && at < (turn?.at ?? Infinity);
  const interrupted = isOfStoppedTurn || (!metered && turn !== null && turn.stage !== 'responded');
  // When the record of a stopped reply is too late for its turn, the streamed text has taken its place.
  const shown = isOfStoppedTurn ? lastTurn.cutShortAt : undefined;
  const events = parts.map(stepOfPart).flatMap((step): SessionEvent[] => {
    if (step.type !== 'assistant_message') return [step];
    return shown && step.text.includes(shown) ? [] : [{ ...step, interrupted, preview }];
  });
  return isOfStoppedTurn ? events : withinTurn(state, at, context ? [...events, context] : events);
}

function observeResult(state: SessionState, result: Seen<'results'>['results'][number]): SessionEvent[] {
  const call = [...(state.turn?.calls ?? []), ...state.lateCalls].find(({ call_id }) => call_id === result.call_id);
  if (!call) return [];
  const settled = state.approvals
    .filter(({ call_id }) => call_id === call.call_id)
    .map((approval) => settleApproval(approval, result.status !== 'cancelled'));
  return [...settled, { ...result, tool: call.tool }];
}

function observeCommand(state: SessionState, { text, output }: Seen<'command'>): SessionEvent[] {
  // A command with no output may be about to send a prompt, which then stands for it.
  if (!output) return [];
  const input = commandInFlight(state);
  if (input?.text.trim() !== text.trim()) return [{ type: 'command', text, output }];
  return state.turn ? [{ type: 'command', text, output, input_id: input.input_id }] : commandTurn(input, output);
}

function observeIdle(state: SessionState, { unrecorded }: Seen<'idle'>, at: number): SessionEvent[] {
  if (state.turn) return at >= state.turn.at ? endTurn(state, unrecorded) : [];
  const command = commandInFlight(state);
  // One that is known to have run is settled with what it left on the screen.
  return command?.submitted && !command.submitted.ranAt && at >= command.submitted.at ? commandTurn(command) : [];
}
