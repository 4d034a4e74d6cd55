import * as z from 'zod/mini';

const optionalText = z.nullish(z.string());

/** The status with which a runner refuses a message because its qwen is ending. The server can wake another. */
export const RUNNER_ENDED = 410;

/** Text, or an attachment with its content as a data URL. */
export const ContentBlock = z.object({
  type: z.string(),
  text: z.optional(z.string()),
  filename: optionalText,
  image_url: optionalText,
  file_data: optionalText,
});
export type ContentBlock = z.infer<typeof ContentBlock>;

/** What the server tells a runner: the body of a `POST /v1/sessions/{id}/events` that comes down the tunnel. */
export const RunnerEvent = z.object({
  type: z.string(),
  role: z.catch(optionalText, undefined),
  content: z.catch(z.optional(z.array(ContentBlock)), undefined),
  pending_id: optionalText,
  stable_id: optionalText,
  /** False from the built-in server, which needs no second echo of a message that it sends again. */
  needs_echo: z.catch(z.optional(z.boolean()), undefined),
  delivery: z.catch(z.optional(z.enum(['queue', 'now'])), undefined),
  grant_id: optionalText,
  elicitation_id: optionalText,
  message: z.catch(optionalText, undefined),
  mode: z.catch(optionalText, undefined),
  model: z.catch(optionalText, undefined),
  /** The built-in server's own: this interrupt is a person's Stop, and no part of a Reject. */
  is_stop: z.catch(z.optional(z.boolean()), undefined),
  title: z.catch(optionalText, undefined),
  data: z.catch(z.optional(z.object({ action: z.optional(z.string()) })), undefined),
});
export type RunnerEvent = z.infer<typeof RunnerEvent>;
