import { answerApproval, unanswered } from './approvals.ts';
import type { SessionEvent, Subject } from '../events.ts';
import type { ToolInput } from '../values.ts';
import type { Judgement } from './decisions.ts';
import type { OpenApproval, SessionState } from '../state.ts';

/** A verdict's events. One that closes a question also answers the request that qwen raised for it. */
export function verdictEvents(
  state: SessionState,
  check: Subject & { check_id: string; call_id?: string },
  judgement: Judgement,
  onServer: boolean,
): SessionEvent[] {
  const { input, ...named } = check;
  if (judgement.verdict === 'ask')
    return [{ type: 'policy_verdict', ...named, ...judgement, input, on_server: onServer }];
  const allowed = judgement.verdict === 'allow';
  const request = state.approvals.find(({ check_id }) => check_id === check.check_id);
  // Leave to ask a question is not yet an answer to it.
  const answers = request && !(allowed && request.tool === 'ask_user_question');
  return [
    // The question has the policy's reason, and a decline has the person's.
    { type: 'policy_verdict', ...named, ...judgement, reason: judgement.objection ?? judgement.reason },
    ...(answers
      ? answerApproval(state, request.approval_id, { allowed, by: judgement.by, reason: judgement.objection })
      : []),
  ];
}

/** The approvals that need a card of ours: the server shows its own for a policy's question. */
export function approvalsForCards(state: SessionState): OpenApproval[] {
  const hasServerCard = (id?: string) => state.asks.some(({ check_id, on_server }) => check_id === id && on_server);
  // qwen raises no request for a question on what it has for the model.
  const onTexts = state.asks
    .filter(({ phase, on_server }) => phase === 'prompt' && !on_server)
    .map(({ check_id, tool, input }) => ({ approval_id: check_id, check_id, call_id: '', tool, input }));
  return [...unanswered(state).filter(({ check_id }) => !hasServerCard(check_id)), ...onTexts];
}

export interface Question {
  id: string;
  tool: string;
  input: ToolInput;
  /** Set when a policy asks. */
  reason?: string;
}

/** All that waits for a person. A policy's question keeps its id when qwen raises a request for it. */
export function openQuestions(state: SessionState): Question[] {
  const asks = state.asks.map(({ check_id, tool, input, reason }) => ({ id: check_id, tool, input, reason }));
  const others = unanswered(state).filter(({ check_id }) => !asks.some(({ id }) => id === check_id));
  return [...asks, ...others.map(({ approval_id, tool, input }) => ({ id: approval_id, tool, input }))];
}

/** Stands for a tool in the question whether to send texts that have had no verdict. */
export const MODEL_REQUEST = 'model_request';
