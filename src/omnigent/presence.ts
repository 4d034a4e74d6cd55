import type { DeliveryCursor } from '../bridge/cursor.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { hasCrashed } from '../session/state.ts';
import type { Activity } from '../session/status.ts';
import type { WireEvent } from '../wire/api.ts';
import { chatLabel } from './identity.ts';
import { responseId } from './items.ts';
import { hasLiveRunner, type RemoteSession } from './sessions.ts';

/** The server tells a runner nothing when another takes its session, so we ask, at most this often. */
const OWNERSHIP_FRESH_MS = 2000;

/**
 * Keeps the server's picture of the session current: its runner, status, model and usage. These have
 * no source id and a stale one does harm, so only the latest is sent, and only while the session is ours.
 */
export class Presence {
  isOurs = true;
  private checkedAt = 0;
  private readonly sent = new Map<string, string>();

  constructor(
    private readonly ledger: Ledger,
    private readonly cursor: DeliveryCursor,
    private readonly remote: RemoteSession,
  ) {}

  get isBound(): boolean {
    return this.cursor.value.bound === this.ledger.state.runnerId;
  }

  /** Call with the tunnel open: the server talks to the runner before it answers. */
  async bind(): Promise<void> {
    const { runnerId, chat } = this.ledger.state;
    const snapshot = await this.check();
    // Binding again clears the failure that a message sent during our absence left behind.
    if (this.isOurs && (!this.isBound || snapshot.status === 'failed')) {
      const external_session_id = snapshot.external_session_id ? undefined : chat.id;
      await this.remote.update({ runner_id: runnerId, external_session_id });
      this.cursor.advance({ bound: runnerId });
    }
    this.sent.delete('status');
  }

  /** The server or its page may hold another status than the one that we sent last. */
  resendStatus(): void {
    this.sent.delete('status');
  }

  /** `settled` means that the server has all items: an end is not announced ahead of them. */
  async sync(activity: Activity, settled: boolean): Promise<void> {
    const { end, runnerId, chat } = this.ledger.state;
    const updates = this.updates(activity, settled);
    if (chat.id !== this.sent.get('chat')) {
      await this.ifOurs(() => this.remote.update({ labels: chatLabel(this.remote.id, chat.id) }));
      this.sent.set('chat', chat.id);
    }
    for (const [topic, event] of updates) {
      const text = JSON.stringify(event);
      if (!event || text === this.sent.get(topic)) continue;
      await this.ifOurs(() => this.remote.post(event));
      this.sent.set(topic, text);
    }
    if (end && settled && this.cursor.value.closed !== runnerId) this.cursor.advance({ closed: runnerId });
  }

  private updates(activity: Activity, settled: boolean): [string, WireEvent | false | null][] {
    const { model, usage, turn, lastTurn } = this.ledger.state;
    const interrupted = settled && !turn && lastTurn?.outcome === 'interrupted';
    const totals = {
      cumulative_input_tokens: usage.input_tokens,
      cumulative_cache_read_input_tokens: usage.cached_tokens,
      cumulative_output_tokens: usage.output_tokens,
      context_tokens: usage.context_tokens ?? undefined,
      context_window: usage.context_window ?? undefined,
      model: model ?? undefined,
    };
    return [
      [
        'interrupted',
        interrupted && { type: 'external_session_interrupted', data: { response_id: this.responseId() } },
      ],
      ['status', (settled || turn !== null) && { type: 'external_session_status', data: this.statusData(activity) }],
      ['model', model !== null && { type: 'external_model_change', data: { model } }],
      ['usage', usage.input_tokens > 0 && { type: 'external_session_usage', data: totals }],
    ];
  }

  private statusData({ waitingOn, hasCard }: Activity): Record<string, unknown> {
    const { end, turn } = this.ledger.state;
    const response_id = this.responseId();
    if (end && hasCrashed(this.ledger.state)) return { status: 'failed', response_id, output: end.message };
    // A card speaks for itself.
    const blocked_on = waitingOn && !hasCard ? `waiting for ${waitingOn}` : undefined;
    return { status: turn || blocked_on ? 'running' : 'idle', response_id, blocked_on };
  }

  private responseId(): string | undefined {
    const turn = this.ledger.state.turn ?? this.ledger.state.lastTurn;
    return turn ? responseId(this.ledger.id, turn.id) : undefined;
  }

  private async ifOurs(send: () => Promise<unknown>): Promise<void> {
    if (Date.now() - this.checkedAt > OWNERSHIP_FRESH_MS) await this.check();
    if (this.isOurs) await send();
  }

  private async check() {
    const snapshot = await this.remote.snapshot();
    this.isOurs = snapshot.runner_id === this.ledger.state.runnerId || !(this.isBound || hasLiveRunner(snapshot));
    this.checkedAt = Date.now();
    return snapshot;
  }
}
