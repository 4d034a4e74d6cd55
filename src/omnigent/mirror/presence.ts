import type { DeliveryCursor } from '../../bridge/cursor.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { awaitedChildren } from '../../core/children.ts';
import { listGrants } from '../../core/consent/grants.ts';
import { listQueue } from '../../core/queue/listing.ts';
import { boundRunnerOf, hasCrashed } from '../../core/state.ts';
import type { Activity } from '../../core/status.ts';
import { wasStopped } from '../../core/values.ts';
import { DETAILS, MODE_LABEL, STEERING_REPORT, type SteeringReport, type WireEvent } from '../../wire/api.ts';
import { chatLabel } from '../sessions/identity.ts';
import { responseId } from './items.ts';
import { OpenCalls } from './open-calls.ts';
import { hasLiveRunner, type RemoteSession } from '../sessions/remote.ts';

/** The server tells a runner nothing when another takes its session, so we ask, at most this often. */
const OWNERSHIP_FRESH_MS = 2000;

/** What the server is told beside the journal's state. */
export interface SessionFacts {
  /** The one in which qwen works now. */
  folder(): string;
  modelOptions(): string[];
  branch(): string | null;
  /** Whether the gate sees each call at the moment when it starts. */
  clearsAtStart(): boolean;
}

/**
 * Keeps the server's picture of the session current: its runner, status, mode, model and usage. These
 * have no source id and a stale one does harm, so only the latest is sent, and only while the session is ours.
 */
export class Presence {
  isOurs = true;
  private checkedAt = 0;
  private capabilities: string[] = [];
  private readonly calls: OpenCalls;
  private readonly sent = new Map<string, string>();

  constructor(
    private readonly ledger: Ledger,
    private readonly cursor: DeliveryCursor,
    private readonly remote: RemoteSession,
    private readonly facts: SessionFacts,
  ) {
    this.calls = new OpenCalls(ledger, () => facts.clearsAtStart());
  }

  get isBound(): boolean {
    return this.cursor.value.bound === boundRunnerOf(this.ledger.state);
  }

  get takesDetails(): boolean {
    return this.capabilities.includes(DETAILS);
  }

  /** Call with the tunnel open: the server talks to the runner before it answers. */
  async bind(): Promise<void> {
    const [runnerId, { chat }] = [boundRunnerOf(this.ledger.state), this.ledger.state];
    const snapshot = await this.check();
    // Binding again clears the failure that a message sent during our absence left behind.
    if (this.isOurs && (!this.isBound || snapshot.status === 'failed')) {
      const external_session_id = snapshot.external_session_id ? undefined : chat.id;
      await this.remote.update({ runner_id: runnerId, external_session_id });
      this.cursor.advance({ bound: runnerId });
    }
    for (const topic of ['status', 'steering']) this.sent.delete(topic);
  }

  /** The server or its page may hold another status than the one that we sent last. */
  resendStatus(): void {
    this.sent.delete('status');
  }

  /** For a server that has lost all that it was told. */
  resendAll(): void {
    this.sent.clear();
  }

  /** `settled` means that the server has all items: an end is not announced ahead of them. */
  async sync(activity: Activity, settled: boolean): Promise<void> {
    if (this.checkedAt === 0) await this.check();
    const { end, runnerId, chat, approvalMode } = this.ledger.state;
    const updates = this.updates(activity, settled);
    const labels = { ...chatLabel(this.remote.id, chat.id), ...(approvalMode && { [MODE_LABEL]: approvalMode }) };
    if (JSON.stringify(labels) !== this.sent.get('labels')) {
      await this.ifOurs(() => this.remote.update({ labels }));
      this.sent.set('labels', JSON.stringify(labels));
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
    const interrupted = settled && !turn && wasStopped(lastTurn?.outcome);
    const totals = {
      cumulative_input_tokens: usage.input_tokens,
      cumulative_cache_read_input_tokens: usage.cached_tokens,
      cumulative_output_tokens: usage.output_tokens,
      context_tokens: usage.context_tokens ?? undefined,
      context_window: usage.context_window ?? undefined,
      model: model ?? undefined,
    };
    const steering: SteeringReport = {
      queue: listQueue(this.ledger.state),
      grants: listGrants(this.ledger.state),
      open_calls: this.calls.list(),
      awaited_children: awaitedChildren(this.ledger.state),
    };
    return [
      [
        'interrupted',
        interrupted && { type: 'external_session_interrupted', data: { response_id: this.responseId() } },
      ],
      ['status', (settled || turn !== null) && { type: 'external_session_status', data: this.statusData(activity) }],
      [
        'model',
        model !== null && { type: 'external_model_change', data: { model, model_options: this.facts.modelOptions() } },
      ],
      ['steering', this.capabilities.includes(STEERING_REPORT) && { type: STEERING_REPORT, data: steering }],
      ['usage', usage.input_tokens > 0 && { type: 'external_session_usage', data: totals }],
    ];
  }

  private statusData({ waitingOn, hasCard, isRetrying }: Activity): Record<string, unknown> {
    const { end, turn, ready } = this.ledger.state;
    const phase = end ? 'ended' : ready ? 'live' : 'starting';
    // Omnigent takes each idle for the end of a turn, so it is not told when only these change.
    const common = {
      response_id: this.responseId(),
      ...(this.takesDetails && { phase, workspace: this.facts.folder(), branch: this.facts.branch() }),
    };
    if (end && hasCrashed(this.ledger.state)) return { status: 'failed', ...common, output: end.message };
    // A card speaks for itself.
    const blocked_on = waitingOn && !hasCard ? `waiting for ${waitingOn}` : undefined;
    return { status: turn || blocked_on ? 'running' : 'idle', ...common, blocked_on, is_retrying: isRetrying };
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
    this.isOurs = snapshot.runner_id === boundRunnerOf(this.ledger.state) || !(this.isBound || hasLiveRunner(snapshot));
    this.checkedAt = Date.now();
    this.capabilities = snapshot.capabilities;
    return snapshot;
  }
}
