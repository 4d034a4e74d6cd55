import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Child } from '../../wire/api.ts';
import type { Sessions } from './registry.ts';
import type { Session } from './session.ts';

export const SUB_AGENT_START = 'external_acp_subagent_start';
const Start = z.object({ subagent_id: z.string(), title: z.string(), call_id: z.string().default('') });

/** A child that runs by itself has no folder until its runner says where it is, as on Omnigent. */
export function addChild(
  sessions: Sessions,
  parent: Session,
  id: string,
  line: Pick<Child, 'title'> & Partial<Child>,
): Session {
  const { children = [], workspace } = parent.fields;
  parent.atomically(() => {
    sessions.create(id, {
      title: line.title,
      workspace: line.is_sub_agent ? workspace : null,
      parent_session_id: parent.id,
    });
    const status = line.is_sub_agent ? 'running' : 'idle';
    parent.update({ children: [...children, { id, status, call_id: '', is_sub_agent: false, ...line }] });
  });
  return sessions.get(id);
}

/** The session in which a sub-agent's steps are shown. The same one is given each time that it is asked for. */
export function subAgentOf(sessions: Sessions, parent: Session, data: unknown): string | undefined {
  const { subagent_id, title, call_id } = Start.parse(data);
  const id = createHash('sha256').update(`${parent.id} ${subagent_id}`).digest('hex').slice(0, 32);
  if (!parent.fields.children?.some((child) => child.id === id))
    addChild(sessions, parent, id, { title, call_id, is_sub_agent: true });
  return sessions.store.session(id)?.id;
}

/** Keeps a sub-agent's line in its parent true. A child that runs by itself is asked for its state at each look. */
export function tellParent(sessions: Sessions, { id, fields }: Session): void {
  const parent = fields.parent_session_id ? sessions.get(fields.parent_session_id) : undefined;
  const isStale = (child: Child) => child.id === id && child.is_sub_agent && child.status !== fields.status;
  const children = parent?.fields.children ?? [];
  if (children.some(isStale))
    parent?.update({
      children: children.map((child) => (isStale(child) ? { ...child, status: fields.status } : child)),
    });
}
