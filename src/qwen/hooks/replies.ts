import { decideCall, denial, withoutVerdict } from '../../core/consent/decisions.ts';
import type { Decision, GateRequest, Moment, PolicyMode } from '../../core/consent/decisions.ts';
import type { Dialect } from '../dialects/dialect.ts';

const SOME_CALL = { phase: 'tool_call', tool: '', input: {} } as const;
const CALL_MOMENTS: Record<string, Moment> = { PermissionRequest: 'consent', PreToolUse: 'run' };

/** A decision in the words that qwen obeys at each hook. */
export function hookReply(moment: GateRequest['moment'], decision: Decision, dialect: Dialect): object {
  if (decision.action === 'pass') return {};
  const reason = 'reason' in decision ? decision.reason : undefined;
  switch (moment) {
    case 'consent':
      return {
        hookSpecificOutput: {
          hookEventName: 'PermissionRequest',
          decision: { behavior: reason ? 'deny' : 'allow', message: reason },
        },
      };
    case 'run':
      return {
        // Where a later hook's decision replaces ours, "continue" holds. Elsewhere it would end the turn unasked.
        ...(dialect.hookMerge === 'later' && { continue: false, stopReason: reason }),
        hookSpecificOutput: {
          hookEventName: 'PreToolUse',
          permissionDecision: decision.action,
          permissionDecisionReason: reason,
        },
      };
    case 'prompt':
      return { decision: 'block', reason };
    case 'result':
      return replacement(reason);
  }
}

/** Gives the model `text` in the place of a result. With only one of the two keys, some builds keep the result. */
export const replacement = (text?: string) => ({ continue: false, stopReason: text, decision: 'block', reason: text });

/** Ends the turn from the PostToolBatch hook, and keeps the step's results. */
export const endOfTurn = (reason: string) => ({ continue: false, stopReason: reason });

/** Lets a prompt pass, and gives the model `text` along with it. */
export function contextReply(text: string): object {
  return { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: text } };
}

/** What the hook `name` prints when no daemon answers it. */
export function fallbackReply(name: string, mode: PolicyMode, dialect: Dialect): string {
  const moment = CALL_MOMENTS[name];
  if (!moment || mode === 'off') return '';
  const decision = decideCall(moment, SOME_CALL, withoutVerdict(mode, "omni-qwen's daemon does not answer."));
  // A daemon that is back by the next hook would not know that this call still lacks consent.
  return decision.action === 'waive' ? '' : JSON.stringify(hookReply(moment, decision, dialect));
}

/** What qwen is told in place of the hook `name` when that cannot start, or dies. Only a call must not pass then. */
export function failureReply(name: string, mode: PolicyMode, dialect: Dialect): string {
  if (CALL_MOMENTS[name] !== 'run' || mode === 'off') return '';
  const decision = denial(withoutVerdict('enforce', "omni-qwen's hook failed."));
  return JSON.stringify(hookReply('run', decision, dialect));
}

/** What the hook `name` prints under a budget, in any policy mode, when no daemon counts what it announces. */
export function uncountedReply(name: string, dialect: Dialect): string {
  const reason = "The budget could not be checked: omni-qwen's daemon does not answer.";
  if (name === 'PostToolBatch') return dialect.stepHook === 'batch' ? JSON.stringify(endOfTurn(reason)) : '';
  const moment = name === 'UserPromptSubmit' ? 'prompt' : CALL_MOMENTS[name];
  if (!moment || moment === 'consent') return '';
  return JSON.stringify(hookReply(moment, { action: 'deny', reason }, dialect));
}
