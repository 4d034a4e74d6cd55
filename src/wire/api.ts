import * as z from 'zod';

/** The agent that Omnigent registers for qwen's terminal interface. */
export const AGENT_NAME = 'qwen-native-ui';
export const HARNESS = 'qwen-native';
export const MAX_BODY_BYTES = 10 * 1024 * 1024;
export const MAX_EVENTS_PER_POST = 100;
export const MAX_TITLE_LENGTH = 200;
export const MAX_TODOS = 100;

export const SessionId = z.string().regex(/^[0-9a-f]{32}$/);
export const Version = z.object({ version: z.string() });
export const Agent = z.object({ id: z.string(), name: z.string() });

export const listOf = <T>(entry: z.ZodType<T>) =>
  z.object({ data: z.array(entry), last_id: z.string().nullish(), has_more: z.boolean().optional() });

const count = z.number().nullish();

/** A session as the server shows it, alone or in a list. */
export const Snapshot = z.object({
  id: SessionId,
  status: z.string(),
  agent_name: z.string().nullish(),
  title: z.string().nullish(),
  workspace: z.string().nullish(),
  updated_at: z.number().nullish(),
  labels: z.record(z.string(), z.string()).nullish(),
  runner_id: z.string().nullish(),
  runner_online: z.boolean().nullish(),
  external_session_id: z.string().nullish(),
  /** `input_tokens` here leaves out the cached ones. */
  usage_by_model: z
    .record(z.string(), z.object({ input_tokens: count, cache_read_input_tokens: count, output_tokens: count }))
    .nullish(),
});
export type Snapshot = z.infer<typeof Snapshot>;

export const WireEvent = z.object({ type: z.string(), data: z.record(z.string(), z.unknown()).default({}) });
export type WireEvent = z.infer<typeof WireEvent>;
export const Acknowledgement = z.object({ queued: z.boolean().optional() });

/** A person's answer to a card. `content` holds the answers to a question form. */
export const Verdict = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z.record(z.string(), z.unknown()).nullish(),
});
export type Verdict = z.infer<typeof Verdict>;

export const ErrorBody = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z
    .object({ detail: z.json() })
    .transform(({ detail }) => (typeof detail === 'string' ? detail : JSON.stringify(detail))),
]);

export const PolicyResult = z.object({
  result: z.enum(['POLICY_ACTION_ALLOW', 'POLICY_ACTION_DENY', 'POLICY_ACTION_ASK', 'POLICY_ACTION_UNSPECIFIED']),
  reason: z.string().nullish(),
});

export const Elicitation = z.object({ status: z.string(), message: z.string().nullish() });
