import { MODEL_REQUEST } from '../../core/consent/asks.ts';
import type { EventOf } from '../../core/events.ts';
import { CONTEXT } from '../../wire/policy-names.ts';

/** What a verdict is about, as the start of a sentence. */
export function subjectInWords({ phase, tool, files = [] }: EventOf<'policy_verdict'>): string {
  if (tool === MODEL_REQUEST) return 'Unchecked text';
  if (phase !== 'tool_result') return phase === 'prompt' ? 'The prompt' : `A call of ${tool}`;
  const [first, ...others] = files;
  if (first) return `The text of ${first}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  return tool === CONTEXT ? "A part of qwen's own context" : `The result of ${tool}`;
}
