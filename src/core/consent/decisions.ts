import * as z from 'zod';
import type { Decider, Subject } from '../events.ts';
import type { Cover } from '../values.ts';

/** What to do with a tool call when no verdict can be had; `off` never asks for one. */
export const PolicyMode = z.enum(['enforce', 'ask', 'off']);
export type PolicyMode = z.infer<typeof PolicyMode>;

export interface Judgement {
  verdict: 'allow' | 'deny' | 'ask';
  by: Decider;
  reason: string;
  /** Why a person declined. */
  objection?: string;
}

/** `consent` is the hook before qwen's own prompt, which not every call has. `run` precedes every call. */
export type Moment = 'consent' | 'run';

/** `agent` can show a dialog at the terminal and raises no request; `background` can do neither. */
export type Caller = 'main' | 'agent' | 'background';

/** What a deciding hook asks. */
export interface GateRequest {
  moment: Moment | 'prompt' | 'result';
  subject: Subject;
  caller: Caller;
  callId?: string;
  result?: string;
  /** The time that the turn of this prompt carries in the journal, if the prompt starts one. */
  turnAt?: number;
  startedAt: number;
  /** A prompt that is judged before qwen gets it, so that a denial costs the running turn nothing. */
  isAhead?: true;
  /** A prompt that was typed into a running turn, which qwen carries on without it if it is denied. */
  sparesTurn?: boolean;
  /** Another hook has put this input in the place of the one that the model gave. */
  isRewritten?: true;
  /** What a grant would have to cover to give this call consent. */
  cover?: Cover;
}

/** `waive` skips qwen's own prompt. `pass` has no opinion, and leaves that prompt in place. */
export type Decision = { action: 'pass' | 'waive' } | { action: 'deny' | 'ask'; reason: string };

export const PASS: Decision = { action: 'pass' };

/** These are questions to the person in themselves, so qwen shows them whatever a hook says. */
export function isDialogTool(tool: string): boolean {
  return tool === 'ask_user_question' || tool === 'exit_plan_mode';
}

type Call = Omit<Subject, 'phase'>;

export function isSameCall(a: Call, b: Call): boolean {
  return a.tool === b.tool && a.agent_id === b.agent_id && JSON.stringify(a.input) === JSON.stringify(b.input);
}

export const isSameSubject = (a: Subject, b: Subject) => a.phase === b.phase && isSameCall(a, b);

/** Whether qwen asks a person after a hook has replied so. Where `run` is first, its question waits for `consent`. */
export function opensDialog(moment: GateRequest['moment'], { action }: Decision, firstHook: Moment): boolean {
  return moment === 'consent' ? action === 'pass' : action === 'ask' && firstHook === 'consent';
}

/** Prompts and results pass without a verdict. A tool call does not. */
export function withoutVerdict(mode: PolicyMode, { phase }: Subject, cause: string): Judgement {
  const verdict = phase !== 'tool_call' ? 'allow' : mode === 'ask' ? 'ask' : 'deny';
  return { verdict, by: 'policy', reason: `The policy could not be checked: ${cause}` };
}

export function denial({ by, reason, objection }: Judgement): Decision {
  const why = objection ? `Their reason: ${objection}` : `The policy asked: ${reason}`;
  return { action: 'deny', reason: by === 'policy' ? `Denied by policy: ${reason}` : `Declined by the user. ${why}` };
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
