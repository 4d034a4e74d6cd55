// Makes what each dialect writes read alike.
import type { SessionState } from '../../core/state.ts';
import type { Observation } from '../../core/turn/observations.ts';
import type { SpooledHook } from '../read/hook-spool.ts';
import { withoutFiles } from '../read/prompt-words.ts';
import type { Dialect } from './dialect.ts';

/** Where the hook lacks the submitted words, a prompt outside a turn starts one. Within a turn, it is steering. */
export function amendHook(hook: SpooledHook, { namesPrompt }: Dialect, state: SessionState): SpooledHook {
  const { submitted_prompt, prompt } = hook.payload;
  if (namesPrompt || submitted_prompt || !prompt || state.turn) return hook;
  return { ...hook, payload: { ...hook.payload, submitted_prompt: withoutFiles(prompt) } };
}

/** Whether qwen calls itself idle only because the hooks of its next calls have not ended. */
export const mayAwaitHooks = ({ idlesBeforeCalls }: Dialect, { turn }: SessionState) =>
  idlesBeforeCalls && turn !== null && turn.calls.length > 0 && !turn.ending;

/** Undefined drops the observation. */
export function amend(seen: Observation, dialect: Dialect, state: SessionState): Observation | undefined {
  if (seen.kind === 'idle') return mayAwaitHooks(dialect, state) ? undefined : seen;
  // A response without tokens may also be any of a provider that counts none.
  const isEmpty = seen.kind === 'fact' && seen.event.type === 'usage' && seen.event.input_tokens === 0;
  const isCutShort = isEmpty && (state.usage.input_tokens > 0 || !state.turn || state.turn.stop);
  return dialect.billsStoppedCall && isCutShort ? undefined : seen;
}
