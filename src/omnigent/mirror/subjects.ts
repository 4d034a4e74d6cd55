import { MODEL_REQUEST } from '../../core/consent/asks.ts';
import type { EventOf } from '../../core/events.ts';
import { CONTEXT } from '../../wire/policy-names.ts';
import { nameOfTool } from '../../wire/tool-labels.ts';

const MOST_NAMED = 3;

/** What a verdict is about, as the start of a sentence. */
export function subjectInWords({ phase, tool, files = [] }: EventOf<'policy_verdict'>): string {
  if (tool === MODEL_REQUEST) return 'Unchecked text';
  if (phase !== 'tool_result') return phase === 'prompt' ? 'The prompt' : `A call of ${nameOfTool(tool)}`;
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : '';
  if (files.length > 0) return `The text of ${files.slice(0, MOST_NAMED).join(', ')}${more}`;
  return tool === CONTEXT ? "A part of qwen's own context" : `The result of ${nameOfTool(tool)}`;
}
