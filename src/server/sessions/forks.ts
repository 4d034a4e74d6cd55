import { FORK_LABEL, MODE_LABEL } from '../../wire/api.ts';
import { Refusal } from '../refusal.ts';
import { newId } from '../store/store.ts';
import type { Sessions } from './registry.ts';
import type { Session } from './session.ts';

export interface ForkRequest {
  title?: string;
  /** The turn after which the copy ends. Without it, all is copied. */
  up_to_response_id?: string | null;
}

/** A new session in the same folder with a copy of the items. Its first message starts a qwen with that history. */
export function forkSession(
  sessions: Sessions,
  source: Session,
  { title, up_to_response_id: last }: ForkRequest,
): Session {
  const { store } = sessions;
  const all = store.items(source.id, Number.MAX_SAFE_INTEGER) ?? [];
  const end = last ? all.findLastIndex(({ response_id }) => response_id === last) + 1 : all.length;
  if (last && end === 0) throw new Refusal(400, 'invalid_input', '"up_to_response_id" names no turn of this session.');
  const { workspace, host_id, git_branch } = source.fields;
  const mode = source.fields.labels[MODE_LABEL];
  const labels = { [FORK_LABEL]: source.id, ...(mode && { [MODE_LABEL]: mode }) };
  const named = title ?? (source.fields.title && `Fork of ${source.fields.title}`.slice(0, 200));
  const id = newId();
  store.transaction(() => {
    sessions.create(id, { workspace, host_id, git_branch, labels, title: named });
    for (const item of all.slice(0, end)) store.addItem(id, `fork:${item.id}`, { ...item, id: newId() });
  });
  return sessions.get(id);
}
