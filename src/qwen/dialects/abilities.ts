import * as z from 'zod';
import { Dialect } from './dialect.ts';

/**
 * What the probe tries, and what depends on each. Without one that the `mirror` needs there is only basic mode, and
 * without one that the `policy` needs no policy can hold. A session runs without a `convenience`, and says so.
 */
export const ABILITIES = {
  start: { need: 'mirror', words: "a start with omni-qwen's options and hooks" },
  message: { need: 'mirror', words: 'a message and its recorded reply' },
  turn_end: { need: 'mirror', words: 'the end of a turn' },
  composer: { need: 'mirror', words: 'telling the composer from shell mode and from a dialog' },
  guard: { need: 'policy', words: "omni-qwen's guard" },
  allow: { need: 'policy', words: 'an allowed call' },
  deny: { need: 'policy', words: 'a denied call' },
  result: { need: 'policy', words: 'a withheld result' },
  prompt: { need: 'policy', words: 'a denied prompt' },
  rewrite: { need: 'policy', words: 'a call that another hook rewrites' },
  failure: { need: 'policy', words: 'a call whose hook dies' },
  agent: { need: 'policy', words: "a sub-agent's denied call" },
  request: { need: 'policy', words: 'a text that is withheld from a request to the model' },
  bypass: { need: 'policy', words: 'a request that gets past the guard' },
  streaming: { need: 'convenience', words: 'live text' },
  usage: { need: 'convenience', words: 'token counts' },
  approval: { need: 'convenience', words: 'remote approvals' },
  ask: { need: 'convenience', words: "a policy's question at the terminal" },
  form: { need: 'convenience', words: 'remote answers to forms' },
  agent_approval: { need: 'convenience', words: "remote approvals of a sub-agent's calls" },
  stop: { need: 'convenience', words: 'remote Stop' },
  draft: { need: 'convenience', words: 'keeping a folded paste across a Stop' },
  steering: { need: 'convenience', words: "messages that join a turn, and the model's tools" },
  modes: { need: 'convenience', words: 'remote switches of the approval mode' },
  step_limit: { need: 'convenience', words: 'ending a turn between steps at a budget' },
  commands: { need: 'convenience', words: "telling the model's commands from yours" },
  tripwire: { need: 'convenience', words: 'the tripwire' },
  timers: { need: 'convenience', words: "lifting qwen's time limit from our hooks" },
} as const;

export type Ability = keyof typeof ABILITIES;
export type Need = (typeof ABILITIES)[Ability]['need'];
export const ALL_ABILITIES = Object.keys(ABILITIES) as Ability[];

/** What one build of qwen has shown. `faults` says what happened in the place of each ability that it lacks. */
export const Proof = z.object({ dialect: Dialect, faults: z.partialRecord(z.enum(ALL_ABILITIES), z.string()) });
export type Proof = z.infer<typeof Proof>;

export const lacking = ({ faults }: Proof, ...needs: Need[]): Ability[] =>
  ALL_ABILITIES.filter((ability) => faults[ability] !== undefined && needs.includes(ABILITIES[ability].need));

export const holdsPolicy = (proof: Proof) => lacking(proof, 'mirror', 'policy').length === 0;

/** The faults that keep a policy from holding, in sentences. Empty if it holds. */
export function policyFaults(proof: Proof): string {
  return lacking(proof, 'mirror', 'policy')
    .map((ability) => `It fails the test of ${ABILITIES[ability].words}: ${proof.faults[ability]}`)
    .join(' ');
}

export const missingConveniences = (proof: Proof) =>
  lacking(proof, 'convenience')
    .map((ability) => ABILITIES[ability].words)
    .join('; ');
