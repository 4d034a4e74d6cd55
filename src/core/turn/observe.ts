import { endAgents } from './agents.ts';
import { settleApproval } from '../consent/approvals.ts';
import { abandonCompaction, completeCompaction, failCompaction } from './compaction.ts';
import type { SessionEvent } from '../events.ts';
import { stepOfPart, type Observation } from './observations.ts';
import { commandInFlight, commandTurn, messagesIn } from '../queue/queue.ts';
import type { OpenApproval, SessionState } from '../state.ts';
import { lastWords, MAX_REPLY_PARTS, releaseCalls, releaseReplies } from './replies.ts';
import { endTurn, failingCallNotice } from './turns.ts';
import { wasStopped } from '../values.ts';

type Seen<Kind extends Observation['kind']> = Extract<Observation, { kind: Kind }>;

const TURN_START = { type: 'turn_start' } as const;

/** The events that follow from something that qwen did at time `at`. */
export function observe(state: SessionState, seen: Observation, at: number): SessionEvent[] {
  const isOtherCommand = seen.kind === 'command' && !seen.declined && !state.turn;
  const hasGoneOn = isOtherCommand || ['chat', 'prompt', 'reply', 'idle'].includes(seen.kind);
  return [...(hasGoneOn ? abandonCompaction(state, at) : []), ...eventsOf(state, seen, at)];
}

function eventsOf(state: SessionState, seen: Observation, at: number): SessionEvent[] {
  switch (seen.kind) {
    case 'chat':
      return observeChat(state, seen);
    case 'prompt':
      return [...endTurn(state), TURN_START, ...messagesIn(state, seen.text)];
    case 'recorded_prompt':
      return [...observeRecordedPrompt(state, seen, at), ...(seen.notices ?? [])];
    case 'reply':
      return observeReply(state, seen, at);
    case 'results':
      return [
        ...releaseCalls(state),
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
            ...releaseReplies(state, seen.outcome === 'completed' ? (seen.reply ?? '') : undefined),
            {
              type: 'turn_ending',
              outcome: seen.outcome,
              error: seen.error,
              last_words: seen.reply && lastWords(seen.reply),
              background_tasks: seen.backgroundTasks,
            },
          ]
        : [];
    case 'prompt_blocked':
      // Our own hook's denial has ended the turn already.
      return state.turn && !state.turn.ending
        ? [
            {
              type: 'notice',
              code: 'prompt_blocked',
              title: 'A hook in your qwen settings blocked the prompt',
              text: seen.reason,
            },
            { type: 'turn_ending', outcome: 'denied', error: seen.reason },
          ]
        : [];
    case 'idle':
      return observeIdle(state, seen, at);
    case 'response':
      return state.approvals
        .filter(({ approval_id }) => approval_id === seen.approval_id)
        .map((approval) => settleApproval(state, approval, seen.allowed ?? false));
    case 'fact':
      return [seen.event, ...lateCauseOfStop(state, seen.event, at)];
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
  if (how !== 'plain') {
    const messages =
      how === 'steering' ? messagesIn(state, text) : [{ type: 'user_message', text, origin: 'qwen' } as const];
    return withinTurn(state, at, [...releaseReplies(state, ''), ...messages]);
  }
  const { turn, lastTurn, position } = state;
  // A prompt that is stopped during its hooks is recorded after qwen has called itself idle.
  const isOfStoppedTurn = !turn && wasStopped(lastTurn?.outcome) && lastTurn?.unanswered === lastWords(text);
  const announcedByHook = turn?.stage === 'prompted' || at <= position.idle_at || isOfStoppedTurn;
  return announcedByHook ? [] : [...endTurn(state), TURN_START, ...messagesIn(state, text)];
}

function observeReply(state: SessionState, seen: Seen<'reply'>, at: number): SessionEvent[] {
  const { turn, lastTurn, preview } = state;
  const { metered, promptTokens: prompt_tokens, context } = seen;
  const steps = seen.parts.map(stepOfPart);
  if (lastTurn && wasStopped(lastTurn.outcome) && at < (turn?.at ?? Infinity)) {
    // When the record of a stopped reply is too late for its turn, the streamed text has taken its place.
    const isShown = (text: string) => lastTurn.cutShortAt !== undefined && text.includes(lastTurn.cutShortAt);
    return steps.flatMap((step): SessionEvent[] => {
      if (step.type !== 'assistant_message') return [step];
      return isShown(step.text) ? [] : [{ ...step, interrupted: !metered, preview }];
    });
  }
  const hasNoResponse = turn !== null && turn.stage !== 'responded';
  const interrupted = !metered && hasNoResponse;
  // Some providers count tokens from the first chunk on. Without hooks, no Stop hook could take this back.
  const unfinished = (hasNoResponse && state.chat.qwenPid !== 0) || undefined;
  const isAnnounced = !turn || at <= (turn.ending?.at ?? 0);
  const calls = steps.filter((step) => step.type === 'tool_call');
  const mayBeDiscarded = turn?.isCutOff && calls.length > 0;
  const isLast = interrupted || isAnnounced || (calls.length > 0 && !mayBeDiscarded);
  const isHeld = !isLast && (turn.parts?.length ?? 0) < MAX_REPLY_PARTS;
  const events = steps.flatMap((step): SessionEvent | never[] => {
    if (step.type === 'tool_call' && isHeld) return step === calls[0] ? { type: 'calls_held', calls } : [];
    if (step.type !== 'assistant_message') return step;
    return isHeld
      ? { type: 'reply_part', text: step.text, prompt_tokens, unfinished }
      : { ...step, interrupted, preview };
  });
  return withinTurn(state, at, [
    ...(isHeld ? [] : releaseReplies(state, '')),
    ...events,
    ...(context ? [context] : []),
  ]);
}

/** Nothing announces the record of a failed model call, so it can come after the end of the turn that was stopped. */
function lateCauseOfStop({ turn, lastTurn, position }: SessionState, event: SessionEvent, at: number): SessionEvent[] {
  const isOfLastTurn = lastTurn !== null && at >= lastTurn.at && at <= position.idle_at && at < (turn?.at ?? Infinity);
  const isUntold = isOfLastTurn && wasStopped(lastTurn.outcome) && !lastTurn.hasFailedCall;
  return event.type === 'model_error' && isUntold ? [failingCallNotice(event.message)] : [];
}

function observeResult(state: SessionState, result: Seen<'results'>['results'][number]): SessionEvent[] {
  const call = [...(state.turn?.calls ?? []), ...(state.turn?.heldCalls ?? []), ...state.lateCalls].find(
    ({ call_id }) => call_id === result.call_id,
  );
  // A call that its turn closed as cancelled can prove to have run.
  if (!call) return result.status === 'cancelled' && !result.ran ? [] : [result];
  // A call that was declined with a reason has that reason as its error.
  const wasAllowed = ({ answer }: OpenApproval) => result.status !== 'cancelled' && (result.ran ?? !answer?.reason);
  const settled = state.approvals
    .filter(({ call_id }) => call_id === call.call_id)
    .map((approval) => settleApproval(state, approval, wasAllowed(approval)));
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
