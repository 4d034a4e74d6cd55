import * as z from 'zod';

/** What the command line can ask of a session's daemon. Each may be repeated without harm. */
export const Command = z.discriminatedUnion('type', [
  z.object({ type: z.literal('send'), input_id: z.string(), text: z.string() }),
  z.object({ type: z.literal('interrupt') }),
  z.object({
    type: z.literal('answer'),
    id: z.string(),
    allowed: z.boolean(),
    choices: z.array(z.array(z.string())).optional(),
  }),
]);
export type Command = z.infer<typeof Command>;

/** `done` is false when there was nothing to interrupt, or the question had been answered. */
export const CommandResult = z.object({ done: z.boolean() });
export type CommandResult = z.infer<typeof CommandResult>;
