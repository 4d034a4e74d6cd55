import * as z from 'zod';
import { Answer, EndReason, Written, type Origin } from './events.ts';
import { Delivery } from './values.ts';

/** All that can be asked of a running session. Each may be repeated without harm. */
export const Command = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('send'),
    input_id: z.string(),
    text: z.string(),
    written: Written.optional(),
    delivery: Delivery.optional(),
  }),
  /** Has a waiting message join the running turn. */
  z.object({ type: z.literal('hasten'), input_id: z.string() }),
  z.object({ type: z.literal('cancel'), input_id: z.string() }),
  z.object({ type: z.literal('interrupt') }),
  z.object({
    type: z.literal('answer'),
    id: z.string(),
    ...Answer.omit({ by: true }).shape,
    scope: z.enum(['once', 'always']).optional(),
  }),
  z.object({ type: z.literal('revoke'), grant_id: z.string() }),
  z.object({ type: z.literal('mode'), mode: z.string() }),
  z.object({ type: z.literal('model'), model: z.string().optional() }),
  /** Says that a process of this session's model tried the command `name` of the command line. */
  z.object({ type: z.literal('refused'), name: z.string().max(40) }),
  /** A guest lets go, of its message too. The session ends unless others need it. */
  z.object({ type: z.literal('leave'), input_id: z.string().optional() }),
  z.object({ type: z.literal('stop'), reason: EndReason.extract(['stopped', 'deleted']) }),
]);
export type Command = z.infer<typeof Command>;

/** The way in sets `origin`, never the sender: it decides who is trusted to have checked a prompt. */
export type IssuedCommand = Command & { origin: Extract<Origin, 'web' | 'script'> };
export type Issued<Type> = Extract<IssuedCommand, { type: Type }>;

export const CommandResult = z.object({
  /** False when a message was refused or no longer waits, no turn ran, a question had its answer, or a model waits. */
  done: z.boolean(),
  refusal: z.string().optional(),
  /** What the sender should know of the way in which it was done. */
  note: z.string().optional(),
  /** The whole of a cancelled message. */
  text: z.string().optional(),
  /** The models that qwen offers. */
  models: z.array(z.string()).optional(),
});
export type CommandResult = z.infer<typeof CommandResult>;
