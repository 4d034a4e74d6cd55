import type { Surroundings } from '../base/environment.ts';
import { spellingsOf } from '../base/paths.ts';
import type { Subject } from '../core/events.ts';
import { HARNESS } from '../wire/api.ts';
import { policyName, takesPaths } from '../wire/policy-names.ts';

export type PolicyEvent = { type: string } & Record<string, unknown>;

/** The event that asks the server's policies about a subject. They get a file's true path, however it was spelled. */
export function policyEventOf(
  { phase, tool, input }: Subject,
  result: string | undefined,
  { model, ...surroundings }: Surroundings & { model: string | null },
): PolicyEvent {
  const envelope = { target: '', context: { harness: HARNESS, model: model ?? undefined } };
  if (phase === 'prompt') return { ...envelope, type: 'PHASE_REQUEST', data: input };
  const [truly = input, ...spellings] = takesPaths(tool) ? spellingsOf(input, surroundings) : [];
  const call = { name: policyName(tool), arguments: truly };
  if (phase === 'tool_call') return { ...envelope, type: 'PHASE_TOOL_CALL', data: call, spellings };
  return { ...envelope, type: 'PHASE_TOOL_RESULT', data: { result }, request_data: call, spellings };
}
