// What a session's status shares with its journal. It is apart so that `status` builds no event's schema.
import * as z from 'zod';

export const Status = z.enum(['starting', 'idle', 'running', 'needs_input', 'ended', 'crashed']);
export type Status = z.infer<typeof Status>;

export const ToolInput = z.record(z.string(), z.unknown());
export type ToolInput = z.infer<typeof ToolInput>;

/** Cached tokens are part of `input_tokens`. */
export const Tokens = z.object({ input_tokens: z.number(), cached_tokens: z.number(), output_tokens: z.number() });
export type Tokens = z.infer<typeof Tokens>;

export const Usage = Tokens.extend({ context_tokens: z.number().nullable(), context_window: z.number().nullable() });
export type Usage = z.infer<typeof Usage>;

export const NO_TOKENS: Tokens = { input_tokens: 0, cached_tokens: 0, output_tokens: 0 };
export const NO_USAGE: Usage = { ...NO_TOKENS, context_tokens: null, context_window: null };

export function combineTokens(a: Tokens, b: Tokens, combine = (x: number, y: number) => x + y): Tokens {
  return {
    input_tokens: combine(a.input_tokens, b.input_tokens),
    cached_tokens: combine(a.cached_tokens, b.cached_tokens),
    output_tokens: combine(a.output_tokens, b.output_tokens),
  };
}

export const Outcome = z.enum(['completed', 'failed', 'interrupted', 'denied']);
export type Outcome = z.infer<typeof Outcome>;
