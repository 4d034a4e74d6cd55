import * as z from 'zod';
import { excerpt } from '../base/text.ts';
import { MAX_TITLE_LENGTH, type WireEvent } from '../wire/api.ts';
import type { Session } from './session.ts';
import { epochSeconds, newId } from './store.ts';

const ItemEvent = z.object({
  item_type: z.string(),
  item_data: z.record(z.string(), z.unknown()),
  source_id: z.string().min(1).max(256).optional(),
  response_id: z.string().optional(),
  message_id: z.string().optional(),
});
const UserMessage = z.object({ role: z.literal('user'), content: z.array(z.object({ text: z.string().default('') })) });
const SlashCommand = z.object({ kind: z.literal('command'), name: z.string(), arguments: z.string() });
const StatusEvent = z.object({
  status: z.enum(['idle', 'running', 'failed']),
  blocked_on: z.string().nullable().default(null),
});
const DeltaEvent = z.object({ delta: z.string(), message_id: z.string().default('') });
const UsageEvent = z.object({
  cumulative_input_tokens: z.number(),
  cumulative_cache_read_input_tokens: z.number(),
  cumulative_output_tokens: z.number(),
  context_tokens: z.number().optional(),
  context_window: z.number().optional(),
  model: z.string().default('unknown'),
});

const squeezed = (text: string) => text.replaceAll(/\s/g, '');

/** Stores an item once, and lets it stand for the web message that it echoes. */
export function addItem(session: Session, data: z.input<typeof ItemEvent>): void {
  const { item_type: type, item_data, source_id = newId(), response_id, message_id } = data;
  const item = {
    ...item_data,
    id: newId(),
    type,
    response_id,
    stream_message_id: message_id,
    created_at: epochSeconds(),
  };
  if (!session.store.addItem(session.id, source_id, item)) return;
  if (message_id) session.preview = undefined;
  session.emit('live', { type: 'response.output_item.done', item });

  const said = UserMessage.safeParse(item_data)
    .data?.content.map(({ text }) => text)
    .join('');
  const command = SlashCommand.safeParse(item_data).data;
  const echo = said ?? (command && `/${command.name}${command.arguments}`);
  // The runner's notice that it withdrew a message ends with the message.
  const withdrawn = item_data.code === 'message_withdrawn' ? squeezed(String(item_data.message)) : undefined;
  const echoed = session.pending.find(
    ({ text }) => squeezed(text) === squeezed(echo ?? '') || withdrawn?.endsWith(squeezed(text)),
  );
  if (echoed) session.setPending(session.pending.filter((input) => input !== echoed));
  if (said && !session.fields.title) session.update({ title: excerpt(said, MAX_TITLE_LENGTH / 2) });
}

/** Totals never fall, and their growth is credited to the model that is named. */
function addUsage(session: Session, totals: z.infer<typeof UsageEvent>): void {
  const { usage_by_model: before, last_total_tokens, context_window } = session.fields;
  const grown = (key: keyof NonNullable<typeof before>[string], total: number) => {
    const known = Object.values(before ?? {}).reduce((sum, used) => sum + used[key], 0);
    return (before?.[totals.model]?.[key] ?? 0) + Math.max(0, total - known);
  };
  const cached = totals.cumulative_cache_read_input_tokens;
  const used = {
    input_tokens: grown('input_tokens', totals.cumulative_input_tokens - cached),
    cache_read_input_tokens: grown('cache_read_input_tokens', cached),
    output_tokens: grown('output_tokens', totals.cumulative_output_tokens),
  };
  session.update({
    usage_by_model: { ...before, [totals.model]: used },
    last_total_tokens: totals.context_tokens ?? last_total_tokens,
    context_window: totals.context_window ?? context_window,
  });
}

/** Applies what a runner reports. Kinds that this server has no use for are accepted and dropped. */
export function applyReport(session: Session, { type, data }: WireEvent): void {
  switch (type) {
    case 'external_conversation_item':
      return addItem(session, ItemEvent.parse(data));
    case 'external_session_status': {
      const status = StatusEvent.parse(data);
      if (status.status !== 'running') session.preview = undefined;
      return session.update(status);
    }
    case 'external_output_text_delta': {
      const { delta, message_id } = DeltaEvent.parse(data);
      session.preview = {
        message_id,
        delta: `${session.preview?.message_id === message_id ? session.preview.delta : ''}${delta}`,
      };
      return void session.emit('live', { type: 'response.output_text.delta', delta, message_id });
    }
    case 'external_output_reasoning_delta':
      return void session.emit('live', { type: 'response.reasoning_text.delta', delta: DeltaEvent.parse(data).delta });
    case 'external_session_usage':
      return addUsage(session, UsageEvent.parse(data));
    case 'external_model_change':
      return session.update({ llm_model: z.string().parse(data.model) });
    case 'external_session_title':
      return session.update({ title: z.string().max(MAX_TITLE_LENGTH).parse(data.title) });
    case 'external_elicitation_resolved':
      return session.cards.answer(z.string().parse(data.elicitation_id), null);
  }
}
