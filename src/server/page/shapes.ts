// The small build of zod: it never compiles code, which the page's content policy forbids.
import * as z from 'zod/mini';

const text = z.catch(z.string(), '');
const count = z.catch(z.number(), 0);
const flag = z.catch(z.boolean(), false);
const list = <T extends z.ZodMiniType>(entry: T) => z.catch(z.array(entry), []);
const content = z.pipe(
  list(z.object({ text })),
  z.transform((blocks) => blocks.map((block) => block.text).join('')),
);

const Question = z.object({
  question: z.string(),
  multiSelect: flag,
  options: list(z.object({ label: z.string(), description: text })),
});
export type Question = z.infer<typeof Question>;

const Card = z.object({
  elicitation_id: z.string(),
  params: z.object({
    message: text,
    content_preview: text,
    ask_user_question: z.catch(z.object({ questions: z.array(Question) }), { questions: [] }),
  }),
});
export type Card = z.infer<typeof Card>;

const Usage = z.object({ input_tokens: count, cache_read_input_tokens: count, output_tokens: count });

export const Session = z.object({
  id: z.string(),
  title: text,
  workspace: text,
  status: text,
  blocked_on: text,
  runner_id: text,
  runner_online: flag,
  updated_at: count,
  llm_model: text,
  usage_by_model: z.catch(z.record(z.string(), Usage), {}),
  last_total_tokens: count,
  context_window: count,
  pending_elicitations_count: count,
  pending_inputs: list(z.object({ pending_id: z.string(), content })),
  pending_elicitations: list(Card),
});
export type Session = z.infer<typeof Session>;
export const SessionList = z.object({ data: z.array(Session) });

/** One shape for every type of item. A field that is missing or malformed is empty, so no item breaks the page. */
export const Item = z.object({
  id: z.string(),
  type: text,
  role: text,
  content,
  interrupted: flag,
  name: text,
  call_id: text,
  arguments: text,
  output: text,
  input: text,
  summary: text,
  level: text,
  title: text,
  message: text,
});
export type Item = z.infer<typeof Item>;
export const ItemPage = z.object({ data: z.array(Item), has_more: flag });

export const LiveEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('session.updated'), session: Session }),
  z.object({ type: z.literal('session.deleted') }),
  z.object({ type: z.literal('response.output_text.delta'), delta: z.string(), message_id: text }),
  z.object({ type: z.literal('response.reasoning_text.delta'), delta: z.string() }),
  z.object({ type: z.literal('response.output_item.done'), item: Item }),
]);
export type LiveEvent = z.infer<typeof LiveEvent>;

export const ErrorBody = z.object({ error: z.object({ message: z.string() }) });
export const ToolInput = z.record(z.string(), z.unknown());
export type ToolInput = z.infer<typeof ToolInput>;
