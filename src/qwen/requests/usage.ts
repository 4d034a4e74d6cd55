import * as z from 'zod';
import type { Tokens } from '../../core/values.ts';

const count = z.number().nonnegative().optional().catch(undefined);
const Details = z.object({ cached_tokens: count }).optional().catch(undefined);

/** The counts of all four formats. */
const Counts = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  prompt_tokens_details: Details,
  cached_tokens: count,
  prompt_cache_hit_tokens: count,
  input_tokens: count,
  output_tokens: count,
  input_tokens_details: Details,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  promptTokenCount: count,
  cachedContentTokenCount: count,
  candidatesTokenCount: count,
  thoughtsTokenCount: count,
});

/** Anthropic counts cached input apart. A service that only imitates it has no count of writes, and includes it. */
function inputOf(counts: z.infer<typeof Counts>): number {
  const { input_tokens: input = 0, cache_read_input_tokens: read = 0, cache_creation_input_tokens: written } = counts;
  return written === undefined && input >= read ? input : input + read + (written ?? 0);
}

/** A response's `usage`, as tokens. Input includes what was cached, and output includes thinking. */
export const ResponseUsage = Counts.transform((counts): Tokens => ({
  input_tokens: counts.prompt_tokens ?? counts.promptTokenCount ?? inputOf(counts),
  cached_tokens:
    (counts.prompt_tokens_details ?? counts.input_tokens_details)?.cached_tokens ??
    counts.cached_tokens ??
    counts.prompt_cache_hit_tokens ??
    counts.cache_read_input_tokens ??
    counts.cachedContentTokenCount ??
    0,
  output_tokens:
    counts.completion_tokens ??
    counts.output_tokens ??
    (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
}));
