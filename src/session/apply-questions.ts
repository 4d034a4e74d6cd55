import type { EventOf, JournalEvent } from './events.ts';
import { isSameSubject } from './gate.ts';
import type { SessionState } from './state.ts';

export function applyToApprovals(state: SessionState, event: JournalEvent): void {
  if (event.type === 'approval_asked') {
    const { approval_id, call_id, tool, input, agent_id, background } = event;
    state.approvals.push({
      approval_id,
      call_id,
      tool,
      input,
      agent_id,
      background,
      check_id: askBehind(state, event),
    });
  } else if (event.type === 'approval_answered') {
    const approval = state.approvals.find(({ approval_id }) => approval_id === event.approval_id);
    if (approval) approval.answer = { allowed: event.allowed, by: event.by, choices: event.choices };
  } else if (event.type === 'interrupt') {
    for (const approval of state.approvals) approval.stoppedBy = event.by;
  } else if (event.type === 'approval_settled') {
    state.approvals = state.approvals.filter(({ approval_id }) => approval_id !== event.approval_id);
  }
}

/** The id of the policy's question that made qwen raise this request, if one did. */
function askBehind({ asks, approvals }: SessionState, request: EventOf<'approval_asked'>): string | undefined {
  const free = asks.filter((ask) => !approvals.some(({ check_id }) => check_id === ask.check_id));
  const byCall = free.find(({ call_id }) => call_id === request.call_id);
  return (byCall ?? free.find((ask) => isSameSubject(ask, { ...request, phase: 'tool_call' })))?.check_id;
}

export function applyToAsks(state: SessionState, event: JournalEvent): void {
  if (event.type === 'launch') state.asks = [];
  if (event.type !== 'policy_verdict') return;
  const { check_id, phase, tool, input = {}, agent_id, call_id, reason, on_server = false } = event;
  state.asks = state.asks.filter((ask) => ask.check_id !== check_id);
  if (event.verdict === 'ask') state.asks.push({ check_id, phase, tool, input, agent_id, call_id, reason, on_server });
}
