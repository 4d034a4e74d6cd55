import { EventEmitter } from 'node:events';
import { readText } from '../base/files.ts';
import { Job } from '../base/timing.ts';
import { DeliveryCursor } from '../bridge/cursor.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { Connection } from '../bridge/records.ts';
import { isRefusal, ServerError } from '../omnigent/client.ts';
import { Forwarder } from '../omnigent/forwarder.ts';
import { Presence } from '../omnigent/presence.ts';
import type { Runner } from '../omnigent/runner.ts';
import type { RemoteSession } from '../omnigent/sessions.ts';
import { Tunnel } from '../omnigent/tunnel.ts';
import type { Delta } from '../session/preview.ts';
import type { Activity } from '../session/status.ts';
import type { Log } from './log.ts';

/** Keeps the server up with the journal, and the tunnel open for what the web sends back. */
export class ServerSide extends EventEmitter<{ change: []; reconnect: [] }> {
  private readonly cursor: DeliveryCursor;
  private readonly forwarder: Forwarder;
  private readonly presence: Presence;
  private readonly forwarding: Job;
  private readonly announcing: Job;
  private tunnel: Tunnel | undefined;
  private needsBinding = true;
  private tunnelFailed = false;
  /** What stands in the way of each job, by its name. */
  private readonly troubles = new Map<string, Connection>();

  constructor(
    private readonly ledger: Ledger,
    private readonly remote: RemoteSession,
    private readonly activity: () => Activity,
    private readonly log: Log,
  ) {
    super();
    this.cursor = new DeliveryCursor(ledger.bridge);
    this.presence = new Presence(ledger, this.cursor, remote);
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
    const lasting = (['deleted', 'login_needed'] as const).find((trouble) => troubles.includes(trouble));
    if (lasting) return lasting;
    if (!this.presence.isOurs) return 'taken_over';
    if (troubles.length > 0 || this.tunnelFailed) return 'offline';
    return this.tunnel && this.needsBinding ? 'connecting' : 'connected';
  }

  /** True once the session has ended and the server knows all of it. */
  get isDone(): boolean {
    return (
      this.connection === 'deleted' || (this.backlog === 0 && this.cursor.value.closed === this.ledger.state.runnerId)
    );
  }

  start(runner: Runner): void {
    this.ledger.on('recorded', this.forwarding.wake);
    const secret = this.ledger.state.end ? undefined : readText(this.ledger.bridge.secret);
    if (secret) this.openTunnel(secret, runner);
    this.forwarding.wake();
  }

  addDelta(delta: Delta): void {
    if (this.connection === 'offline') return this.forwarder.dropDeltas();
    this.forwarder.addDelta(delta);
    this.forwarding.wake();
  }

  /** `again` also repeats a status that has not changed. */
  announceStatus({ again = false } = {}): void {
    if (again) this.presence.resendStatus();
    this.announcing.wake();
  }

  async close(): Promise<void> {
    await this.tunnel?.close();
  }

  private openTunnel(secret: string, runner: Runner): void {
    this.tunnel = new Tunnel(this.remote.client, secret)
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

  private async forward(): Promise<void> {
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
    }
    await this.presence.sync(this.activity(), this.forwarder.backlog === 0);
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
        this.troubles.set(doing, isRefusal(error, 404) ? 'deleted' : reply.status === 401 ? 'login_needed' : 'offline');
        this.emit('change');
        return reply.retryAfterMs;
      },
    );
  }
}
