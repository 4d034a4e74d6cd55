import { EventEmitter } from 'node:events';
import { CardTable } from './cards.ts';
import { Refusal } from './refusal.ts';
import type { RunnerReply, Runners } from './runners.ts';
import { epochSeconds, type Store, type StoredSession } from './store.ts';

export interface PendingInput {
  pending_id: string;
  text: string;
}

export type LiveEvent = { type: string } & Record<string, unknown>;

/** One session: its stored fields, and what exists only while the server runs. */
export class Session extends EventEmitter<{ live: [LiveEvent] }> {
  readonly cards = new CardTable(() => this.announce());
  /** Web messages that the runner has not echoed yet. */
  pending: PendingInput[] = [];
  /** The reply so far, for a viewer who comes late. */
  preview: { message_id: string; delta: string } | undefined;

  constructor(
    public fields: StoredSession,
    readonly store: Store,
    private readonly runners: Runners,
  ) {
    super();
    this.setMaxListeners(0);
  }

  get id(): string {
    return this.fields.id;
  }

  snapshot(): object {
    const cards = this.cards.list();
    return {
      ...this.fields,
      runner_online: this.runners.isOnline(this.fields.runner_id),
      pending_inputs: this.pending.map(({ pending_id, text }) => ({
        pending_id,
        content: [{ type: 'input_text', text }],
      })),
      pending_elicitations: cards,
      pending_elicitations_count: cards.length,
    };
  }

  update(change: Partial<StoredSession>): void {
    const fields = { ...this.fields, ...change, updated_at: epochSeconds() };
    this.store.save(fields);
    this.fields = fields;
    this.announce();
  }

  setPending(pending: PendingInput[]): void {
    this.pending = pending;
    this.announce();
  }

  announce(): void {
    if (this.listenerCount('live') > 0) this.emit('live', { type: 'session.updated', session: this.snapshot() });
  }

  tellRunner(event: object): Promise<RunnerReply | undefined> {
    return this.runners.request(this.fields.runner_id, 'POST', `/v1/sessions/${this.id}/events`, event);
  }
}

/** The stored sessions, each loaded at most once. */
export class Sessions {
  private readonly loaded = new Map<string, Session>();

  constructor(
    readonly store: Store,
    readonly runners: Runners,
  ) {
    runners.on('change', (runnerId) => {
      for (const session of this.loaded.values()) if (session.fields.runner_id === runnerId) session.announce();
    });
  }

  get(id: string): Session {
    const fields = this.loaded.get(id)?.fields ?? this.store.session(id);
    if (!fields) throw new Refusal(404, 'not_found', 'There is no such session.');
    return this.open(fields);
  }

  list(limit: number): Session[] {
    return this.store.sessions(limit).map((fields) => this.open(fields));
  }

  async delete(session: Session): Promise<void> {
    await this.runners.request(session.fields.runner_id, 'DELETE', `/v1/sessions/${session.id}`);
    this.store.delete(session.id);
    this.loaded.delete(session.id);
    session.emit('live', { type: 'session.deleted' });
  }

  private open(fields: StoredSession): Session {
    const session = this.loaded.get(fields.id) ?? new Session(fields, this.store, this.runners);
    this.loaded.set(fields.id, session);
    return session;
  }
}
