import * as z from 'zod';
import { MAX_TITLE_LENGTH, STEERING_REPORT, SteeringReport, Todo, type WireEvent } from '../../wire/api.ts';
import { ItemReport } from '../../wire/items.ts';
import { addItem } from './items.ts';
import type { Session } from './session.ts';

const StatusEvent = z.object({
  status: z.enum(['idle', 'running', 'failed']),
  blocked_on: z.string().nullable().default(null),
  is_retrying: z.boolean().default(false),
  turn_outcome: z.string().optional(),
  phase: z.string().optional(),
  workspace: z.string().optional(),
  branch: z.string().nullish(),
});
const DeltaEvent = z.object({ delta: z.string(), message_id: z.string().default(''), index: z.number().optional() });
const ModelEvent = z.object({ model: z.string(), model_options: z.array(z.string()).optional() });
const UsageEvent = z.object({
  cumulative_input_tokens: z.number(),
  cumulative_cache_read_input_tokens: z.number(),
  cumulative_output_tokens: z.number(),
  context_tokens: z.number().optional(),
  context_window: z.number().optional(),
  model: z.string().default('unknown'),
});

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

/** A message leaves the list only with the item that shows it, so that it is never missing from the page. */
function takeSteering(session: Session, { queue, grants, ...underWay }: SteeringReport): void {
  const reported = queue
    .filter(({ input_id }) => !session.settledInputs.includes(input_id))
    .map(({ input_id: pending_id, ...input }) => {
      const whole = session.pending.find((known) => known.pending_id === pending_id);
      return { ...whole, ...input, pending_id, text: whole?.text ?? input.text };
    });
  const others = session.pending.filter(({ pending_id }) => !queue.some(({ input_id }) => input_id === pending_id));
  session.grants = grants;
  const awaitsOthers = String(underWay.awaited_children) !== String(session.underWay.awaited_children);
  session.underWay = underWay;
  // A child counts as starting while its parent waits for it.
  if (awaitsOthers) for (const child of session.family().slice(1)) child.announce();
  session.setPending([...others, ...reported]);
}

/** Applies what a runner reports. Kinds that this server has no use for are accepted and dropped. */
export function applyReport(session: Session, { type, data }: WireEvent): void {
  switch (type) {
    case 'external_conversation_item':
      return addItem(session, ItemReport.parse(data));
    case 'external_session_status': {
      const { turn_outcome, ...status } = StatusEvent.parse(data);
      if (status.status !== 'running') session.preview = undefined;
      // Only a sub-agent's status has an outcome.
      return session.update(turn_outcome === 'cancelled' ? { ...status, status: 'stopped' } : status);
    }
    case 'external_output_text_delta': {
      const { delta, message_id, index } = DeltaEvent.parse(data);
      const before = index !== 0 && session.preview?.message_id === message_id ? session.preview.delta : '';
      session.preview = { message_id, delta: before + delta };
      return session.publish({ type: 'response.output_text.delta', delta, message_id, is_first: index === 0 });
    }
    case 'external_output_reasoning_delta':
      return session.publish({ type: 'response.reasoning_text.delta', delta: DeltaEvent.parse(data).delta });
    case 'external_session_usage':
      return addUsage(session, UsageEvent.parse(data));
    case 'external_model_change': {
      const { model, model_options } = ModelEvent.parse(data);
      return session.update({ llm_model: model, model_options });
    }
    case STEERING_REPORT:
      return takeSteering(session, SteeringReport.parse(data));
    case 'external_session_todos':
      return session.update({ todos: z.array(Todo).parse(data.todos) });
    case 'external_session_title':
      return session.update({ title: z.string().max(MAX_TITLE_LENGTH).parse(data.title) });
    case 'external_elicitation_resolved': {
      const id = z.string().parse(data.elicitation_id);
      return session.afterCommit(() => session.cards.answer(id, null));
    }
  }
}
