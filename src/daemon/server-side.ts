import { EventEmitter } from 'node:events';
import { readText } from '../base/files.ts';
import { Job } from '../base/timing.ts';
import { DeliveryCursor } from '../bridge/cursor.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { Connection } from '../bridge/records.ts';
import { ServerError } from '../omnigent/http/client.ts';
import { ForgottenMessages } from '../omnigent/mirror/forgotten.ts';
import { Forwarder } from '../omnigent/mirror/forwarder.ts';
import { Presence, type SessionFacts } from '../omnigent/mirror/presence.ts';
import type { Runner } from '../omnigent/runner/runner.ts';
import { absenceIn, restore } from '../omnigent/sessions/absence.ts';
import { boundRunnerOf } from '../core/state.ts';
import { runnerIdOf } from '../omnigent/sessions/identity.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { openRunnerTunnel, type RunnerTunnel } from '../omnigent/runner/runner-tunnel.ts';
import type { Delta } from '../core/turn/preview.ts';
import type { Activity } from '../core/status.ts';
import type { Log } from './log.ts';

const LOOK_FOR_FORGOTTEN_MS = 30_000;

/** Keeps the server up with the journal, and the tunnel open for what the web sends back. */
export class ServerSide extends EventEmitter<{ change: []; reconnect: [] }> {
  /** The server has said down the tunnel that the session is deleted. */
  wasToldDeleted = false;
  private readonly cursor: DeliveryCursor;
  private readonly forwarder: Forwarder;
  private readonly presence: Presence;
  private readonly forwarding: Job;
  private readonly announcing: Job;
  private tunnel: RunnerTunnel | undefined;
  private secret: string | undefined;
  private needsBinding = true;
  private tunnelFailed = false;
  private isLost = false;
  private hasLostPreview = false;
  /** What stands in the way of each job, by its name. */
  private readonly troubles = new Map<string, Connection>();

  constructor(
    private readonly ledger: Ledger,
    private readonly remote: RemoteSession,
    private readonly activity: () => Activity,
    private readonly log: Log,
    facts: SessionFacts,
  ) {
    super();
    this.cursor = new DeliveryCursor(ledger.bridge);
    this.presence = new Presence(ledger, this.cursor, remote, facts);
    this.forwarder = new Forwarder(ledger, this.cursor, remote, ({ seq }, error) =>
      log.problem(`delivering event ${seq}`, error),
    );
    this.forwarding = this.job('delivering', () => this.forward());
    this.announcing = this.job('announcing', () => this.announce());
  }

  get backlog(): number {
    return this.connection === 'deleted' ? 0 : this.forwarder.backlog;
  }

  get connection(): Connection {
    const troubles = [...this.troubles.values()];
    const lasting = (['deleted', 'not_found', 'login_needed'] as const).find((trouble) => troubles.includes(trouble));
    if (lasting) return lasting;
    if (!this.presence.isOurs) return 'taken_over';
    if (troubles.includes('offline') || this.tunnelFailed) return 'offline';
    return troubles.length > 0 || (this.tunnel && this.needsBinding) ? 'connecting' : 'connected';
  }

  /** True once the session has ended and the server knows all of it. */
  get isDone(): boolean {
    return (
      this.connection === 'deleted' || (this.backlog === 0 && this.cursor.value.closed === this.ledger.state.runnerId)
    );
  }

  start(runner: Runner): void {
    this.ledger.on('recorded', this.forwarding.wake);
    this.followSecret(runner);
    const forgotten = new ForgottenMessages(this.ledger, this.remote);
    // The two jobs report an outage, and the next look makes up for this one.
    setInterval(() => void forgotten.look().catch(() => {}), LOOK_FOR_FORGOTTEN_MS).unref();
    this.forwarding.wake();
  }

  /** Keeps the tunnel open under the session's secret. A host replaces that when the server launches a running session. */
  followSecret(runner: Runner): void {
    const { state, bridge } = this.ledger;
    const secret = state.end ? undefined : readText(bridge.secret);
    if (!secret || secret === this.secret) return;
    const runner_id = runnerIdOf(secret);
    if (runner_id !== boundRunnerOf(state)) this.ledger.record([{ type: 'rebound', runner_id }]);
    [this.secret, this.needsBinding] = [secret, true];
    this.presence.resendAll();
    void this.tunnel?.close();
    runner.disconnected();
    this.openTunnel(secret, runner);
  }

  addDelta(delta: Delta): void {
    this.forwarder.addDelta(delta);
    if (this.connection === 'offline') this.forwarder.dropDeltas();
    else this.forwarding.wake();
  }

  /** `again` also repeats a status that has not changed. */
  announceStatus({ again = false } = {}): void {
    if (again) this.presence.resendStatus();
    this.announcing.wake();
  }

  /** Closes the tunnel early, unless the server still takes a turn to be running, and would call that a failure. */
  hangUp(): void {
    if (!this.ledger.state.turn && this.forwarding.isIdle && this.announcing.isIdle) void this.close();
  }

  async close(): Promise<void> {
    await this.tunnel?.close();
  }

  private openTunnel(secret: string, runner: Runner): void {
    this.tunnel = openRunnerTunnel(this.remote.client, secret)
      .on('frame', (frame, link) => runner.handle(frame, link))
      .on('open', () => {
        this.tunnelFailed = false;
        this.emit('reconnect');
        this.announcing.wake();
      })
      .on('down', () => {
        if (!this.tunnelFailed) this.log.info('The tunnel is down.');
        this.tunnelFailed = this.needsBinding = true;
        runner.disconnected();
        this.announcing.wake();
      });
  }

  /** It is a part of the forwarding job, so that no post under way can move the cursor past what was lost. */
  private async restore(): Promise<void> {
    await restore(this.remote, this.ledger.bridge, this.cursor);
    this.log.info('The server had lost the session, and gets the whole journal again.');
    this.isLost = false;
    this.needsBinding = true;
    this.forwarder.startOver();
    this.presence.resendAll();
    this.emit('reconnect');
  }

  private async forward(): Promise<void> {
    if (this.isLost) await this.restore();
    if (this.hasLostPreview) this.forwarder.repeatPreview();
    this.hasLostPreview = false;
    const hadItems = this.forwarder.backlog > 0;
    if (await this.forwarder.step()) this.forwarding.wake();
    if (hadItems || this.ledger.state.end) this.announcing.wake();
  }

  private async announce(): Promise<void> {
    if (!this.ledger.state.end && this.needsBinding) {
      // With the tunnel down, a plain request tells an outage from a missing login.
      if (!this.tunnel?.isOpen) return void (this.tunnelFailed && (await this.remote.snapshot()));
      await this.presence.bind();
      this.needsBinding = !this.tunnel.isOpen;
      this.log.info('Connected.');
      this.hasLostPreview = this.presence.takesDetails;
      this.forwarding.wake();
    }
    await this.presence.sync(this.activity(), this.forwarder.backlog === 0);
  }

  /** Only the server's own word makes a deletion: in its reply, or earlier down the tunnel. All else may pass. */
  private troubleOf(error: unknown): Connection {
    const absence = absenceIn(error);
    if (!absence) return 'offline';
    if (absence === 'deleted' || this.wasToldDeleted || this.ledger.state.end?.reason === 'deleted') return 'deleted';
    if (absence === 'unknown') return 'not_found';
    this.isLost = true;
    this.forwarding.wake();
    return 'connecting';
  }

  private job(doing: string, run: () => Promise<void>): Job {
    return new Job(
      async () => {
        await run();
        this.troubles.delete(doing);
        this.emit('change');
      },
      (error) => {
        this.log.problem(doing, error);
        const reply = error instanceof ServerError ? error.reply : {};
        this.troubles.set(doing, reply.status === 401 ? 'login_needed' : this.troubleOf(error));
        this.emit('change');
        return reply.retryAfterMs;
      },
    );
  }
}
