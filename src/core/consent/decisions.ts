import * as z from 'zod';
import type { Decider, Subject } from '../events.ts';
import type { Cover } from '../values.ts';

/** What to do when no verdict can be had; `off` never asks for one. */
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

/** Enough for any policy, and well within what the server takes. A longer text is judged in parts. */
export const MAX_JUDGED_CHARS = 1_000_000;

/** What a deciding hook asks. */
export interface GateRequest {
  moment: Moment | 'prompt' | 'result';
  subject: Subject;
  caller: Caller;
  callId?: string;
  /** Absent for a tool that failed. */
  result?: string;
  /** The time that the turn of this prompt carries in the journal, if the prompt starts one. */
  turnAt?: number;
  startedAt: number;
  /** A prompt on which no hook waits, so that its verdict has no time limit and a denial costs the turn nothing. */
  isAhead?: true;
  /** That prompt is in a request to the model, which waits for a person's answer as long as qwen lets it. */
  isOutgoing?: true;
  /** What omni-qwen itself asks a person, unless the policy denies the call. For a prompt, the server is not asked. */
  question?: string;
  /** A prompt that was typed into a running turn, which qwen carries on without it if it is denied. */
  sparesTurn?: boolean;
  /** Another hook has put this input in the place of the one that the model gave. */
  isRewritten?: true;
  /** What a grant would have to cover to give this call consent. */
  cover?: Cover;
}

/**
 * `waive` skips qwen's own prompt. `pass` has no opinion, and leaves that prompt in place. A prompt or a result that
 * passes its hook `isUnjudged` is judged in its request to the model.
 */
export type Decision = { action: 'pass' | 'waive'; isUnjudged?: true } | { action: 'deny' | 'ask'; reason: string };

export const PASS: Decision = { action: 'pass' };
export const UNJUDGED: Decision = { action: 'pass', isUnjudged: true };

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

/** For a tool call. */
export function withoutVerdict(mode: PolicyMode, cause: string): Judgement {
  const verdict = mode === 'ask' ? 'ask' : 'deny';
  return { verdict, by: 'policy', reason: `The policy could not be checked: ${cause}` };
}

export function denial({ by, reason, objection }: Omit<Judgement, 'verdict'>): Extract<Decision, { reason: string }> {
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
