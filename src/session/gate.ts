import * as z from 'zod';
import type { Decider, Subject } from './events.ts';

/** What to do with a tool call when no verdict can be had; `off` never asks for one. */
export const PolicyMode = z.enum(['enforce', 'ask', 'off']);
export type PolicyMode = z.infer<typeof PolicyMode>;

export interface Judgement {
  verdict: 'allow' | 'deny' | 'ask';
  by: Decider;
  reason: string;
}

/** `consent` is the hook before qwen's own prompt, which not every call has. `run` precedes every call. */
export type Moment = 'consent' | 'run';

/** `waive` skips qwen's own prompt. `pass` has no opinion, and leaves that prompt in place. */
export type Decision = { action: 'pass' | 'waive' } | { action: 'deny' | 'ask'; reason: string };

export const PASS: Decision = { action: 'pass' };

/** These are questions to the person in themselves, so qwen shows them whatever a hook says. */
export function isDialogTool(tool: string): boolean {
  return tool === 'ask_user_question' || tool === 'exit_plan_mode';
}

export function isSameSubject(a: Subject, b: Subject): boolean {
  return (
    a.phase === b.phase &&
    a.tool === b.tool &&
    a.agent_id === b.agent_id &&
    JSON.stringify(a.input) === JSON.stringify(b.input)
  );
}

/** Prompts and results pass without a verdict. A tool call does not. */
export function withoutVerdict(mode: PolicyMode, { phase }: Subject, cause: string): Judgement {
  const verdict = phase !== 'tool_call' ? 'allow' : mode === 'ask' ? 'ask' : 'deny';
  return { verdict, by: 'policy', reason: `The policy could not be checked: ${cause}` };
}

export function denial({ by, reason }: Judgement): Decision {
  return {
    action: 'deny',
    reason: by === 'policy' ? `Denied by policy: ${reason}` : `Declined by the user. The policy asked: ${reason}`,
  };
}

/**
 * A policy's ALLOW is no objection, and never consent; a person's yes to its ASK is both. An open ASK is
 * put at `run`, where qwen raises a request that can wait for hours, with consent waived so that it is the only one.
 */
export function decideCall(moment: Moment, { tool }: Subject, judgement: Judgement): Decision {
  if (judgement.verdict === 'deny') return denial(judgement);
  const isPersonal = judgement.verdict === 'ask' || judgement.by !== 'policy';
  if (moment === 'consent') return isPersonal && !isDialogTool(tool) ? { action: 'waive' } : PASS;
  return judgement.verdict === 'ask' ? { action: 'ask', reason: `Policy: ${judgement.reason}` } : PASS;
}
