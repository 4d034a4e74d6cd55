import * as z from 'zod';
import type { EventOf } from '../session/events.ts';
import { SessionId, type WireEvent } from '../wire/api.ts';
import { isRefusal } from './client.ts';
import { RemoteSession } from './sessions.ts';

export type AgentEvent = EventOf<'agent_start' | 'agent_step' | 'agent_end'>;

const Started = z.object({ child_session_id: SessionId.optional() });

/** The sessions under ours in which the server shows sub-agents. They get no usage, which ours already has. */
export class Children {
  private readonly byName = new Map<string, RemoteSession | undefined>();

  constructor(private readonly parent: RemoteSession) {}

  /** Delivers one sub-agent's events: a start or an end alone, or steps. */
  async deliver({ type, name }: AgentEvent, events: WireEvent[]): Promise<void> {
    const child = await this.childNamed(name);
    try {
      await child?.postAll(events);
    } catch (error) {
      // The server passes a child's status to the runner that began it, which may be gone for good.
      if (type !== 'agent_step') return;
      if (!isRefusal(error, 404)) throw error;
      // Somebody deleted the child. Asking for it again tells whether our own session is gone too.
      this.byName.delete(name);
      await (await this.childNamed(name))?.postAll(events);
    }
  }

  /** Undefined on a server that has no child sessions. */
  private async childNamed(name: string): Promise<RemoteSession | undefined> {
    if (!this.byName.has(name)) {
      // The page shows the id, and cuts a title at its first colon.
      const title = name.replaceAll(':', ' –');
      const body = { type: 'external_acp_subagent_start', data: { subagent_id: title, title } };
      const { child_session_id: id } = await this.parent.call('/events', Started, { body });
      this.byName.set(name, id === undefined ? undefined : new RemoteSession(this.parent.client, id));
    }
    return this.byName.get(name);
  }
}
