// Whether a budget has room for what qwen is about to do. There is no clock and no I/O here.
import type { GateRequest } from '../consent/decisions.ts';
import type { SessionEvent } from '../events.ts';
import type { SessionState } from '../state.ts';
import { breachOf, Limit, type Breach, type Budget } from './limits.ts';

/** `hook` is the same each time that one hook is sent, as it is again to a daemon that has restarted. */
export type Attempt = Pick<GateRequest, 'moment' | 'caller' | 'callId'> & {
  hook: string;
  agentId?: string;
  /** Whether a sub-agent's model calls are announced too, as a `prompt`. */
  hasStepHook?: boolean;
};

export interface Ruling {
  events: SessionEvent[];
  /** Set if the attempt must not go on. */
  breach?: Breach;
}

const STOP: SessionEvent = { type: 'interrupt', by: 'policy' };

/** A `prompt` hook precedes each call of the main agent's model, and the other two precede a tool call. */
export function ruleOn(state: SessionState, budget: Budget, attempt: Attempt, now: number): Ruling {
  const { moment, caller, callId = '', hook, hasStepHook } = attempt;
  const isCounted = moment === 'run' && state.spent.open.some((call) => call.hook === hook);
  if (isCounted || !isBudgeted(state, attempt)) return { events: [] };
  const breach = state.turn?.overBudget ?? firstBreach(state, budget, attempt, now);
  if (!breach) return { events: moment === 'run' ? [{ type: 'call_counted', call_id: callId, hook }] : [] };
  // The main agent's turn ends at its next prompt hook, after its earlier calls. A sub-agent has to be stopped.
  return { breach, events: reach(state, breach, caller === 'agent' && (moment === 'prompt' || !hasStepHook)) };
}

/** Results have happened already, and what qwen's memory agent does between turns is no message's work. */
function isBudgeted({ turn, agents }: SessionState, { moment, caller, agentId }: Attempt): boolean {
  if (moment === 'result') return false;
  if (caller !== 'background') return true;
  return moment !== 'prompt' && (turn !== null || agents.known.some(({ agent_id }) => agent_id === agentId));
}

function firstBreach({ spent }: SessionState, budget: Budget, { moment, caller }: Attempt, now: number) {
  const isModelCall = moment === 'prompt';
  // A sub-agent's model call cannot be refused, so the tool call that leads to it is.
  const leadsToModelCall = isModelCall || caller !== 'main';
  const isUsedUp: Record<Limit, (most: number) => boolean> = {
    tool_calls: (most) => spent.tool_calls + (isModelCall ? 0 : 1) > most,
    wall_time: (most) => now >= (spent.since ?? now) + most * 1000,
    turns: (most) => spent.turns + (leadsToModelCall ? 1 : 0) > most,
    tokens: (most) => spent.tokens >= most,
  };
  for (const limit of Limit.options) {
    const most = budget[limit];
    if (most !== undefined && isUsedUp[limit](most)) return breachOf(limit, most);
  }
  return undefined;
}

function reach({ turn, spent }: SessionState, breach: Breach, mustStop: boolean): SessionEvent[] {
  const isNews = turn ? !turn.overBudget : !spent.hasReachedLimit;
  return [
    ...(isNews ? [{ type: 'budget_reached', ...breach } as const] : []),
    ...(mustStop && turn && !turn.stop ? [STOP] : []),
  ];
}

/** When the open turn is out of time, unless it is ending anyway. */
export function timeIsUpAt({ turn, spent }: SessionState, { wall_time }: Budget): number | undefined {
  if (wall_time === undefined || !turn || turn.stop || turn.ending) return undefined;
  return (spent.since ?? turn.at) + wall_time * 1000;
}

/** The events that stop a turn which is out of time. */
export function ruleOnTime(state: SessionState, budget: Budget, now: number): SessionEvent[] {
  if (now < (timeIsUpAt(state, budget) ?? Infinity)) return [];
  return reach(state, breachOf('wall_time', budget.wall_time ?? 0), true);
}
