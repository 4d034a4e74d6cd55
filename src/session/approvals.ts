import type { Answer, EventOf, SessionEvent } from './events.ts';
import type { OpenApproval, SessionState } from './state.ts';

/** The first answer wins: a later one, or one to a settled approval, gives no event. */
export function answerApproval(state: SessionState, id: string, answer: Answer): SessionEvent[] {
  const isOpen = unanswered(state).some(({ approval_id }) => approval_id === id);
  return isOpen ? [{ type: 'approval_answered', approval_id: id, ...answer }] : [];
}

export function unanswered(state: SessionState): OpenApproval[] {
  return state.approvals.filter(({ answer }) => !answer);
}

/** qwen does not say who answered, so a verdict other than the one we passed on is the terminal's. */
export function settleApproval(
  { answer, stoppedBy, ...approval }: OpenApproval,
  allowed: boolean,
): EventOf<'approval_settled'> {
  return {
    type: 'approval_settled',
    ...approval,
    allowed,
    by: answer?.allowed === allowed ? answer.by : (!allowed && stoppedBy) || 'terminal',
  };
}

/** Closes an approval that qwen no longer waits for and gave no verdict on. */
export function withdrawApproval(approval: OpenApproval): SessionEvent {
  const settled = settleApproval(approval, false);
  return settled.by === 'terminal' ? { ...settled, by: 'qwen' } : settled;
}

export interface CallDescription {
  summary: string;
  detail: string;
}
