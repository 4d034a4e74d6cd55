import { subscribe } from 'node:diagnostics_channel';
import { EventEmitter, once } from 'node:events';
import { ping, WebSocket } from 'undici';
import { parseJson } from '../base/files.ts';
import { backoffMs } from '../base/timing.ts';
import { HARNESS } from '../wire/api.ts';
import { CLEAN_CLOSE_REASON, ServerFrame, TUNNEL_SECRET_HEADER } from '../wire/tunnel.ts';
import { isRefusal, type Client } from './client.ts';
import { runnerIdOf } from './identity.ts';
import { Link } from './link.ts';

/** A socket can be dead and still open, as after a laptop's sleep. Two silent beats give it away. */
const BEAT_MS = 4000;
const SILENT_BEATS = 2;

const HELLO = {
  kind: 'hello',
  runner_version: '0.0.1',
  frame_protocol_version: 1,
  harnesses: [HARNESS],
  envs: [],
  telemetry_opt_out: true,
};

/** The runner's WebSocket, kept open until `close`. Each frame comes with the way to answer on its own socket. */
export class Tunnel extends EventEmitter<{ open: []; down: []; frame: [ServerFrame, Link] }> {
  private socket: WebSocket | undefined;
  private link: Link | undefined;
  private silentBeats = 0;
  private attempts = 0;
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly client: Client,
    private readonly secret: string,
  ) {
    super();
    subscribe('undici:websocket:pong', (message) => {
      const { websocket, payload } = message as { websocket: WebSocket; payload?: Buffer };
      if (websocket !== this.socket) return;
      this.heard();
      this.link?.acknowledge(String(payload));
    });
    void this.connect();
  }

  get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    if (!this.socket || !this.isOpen) return;
    this.socket.close(1000, CLEAN_CLOSE_REASON);
    await once(this.socket, 'close', { signal: AbortSignal.timeout(2000) }).catch(() => {});
  }

  private async connect(): Promise<void> {
    const url = `${this.client.server.replace(/^http/, 'ws')}/v1/runners/${runnerIdOf(this.secret)}/tunnel`;
    const headers = await this.acceptedHeaders().catch(() => undefined);
    if (this.closed) return;
    if (!headers) return this.drop(undefined);
    const socket = new WebSocket(url, {
      dispatcher: this.client.dispatcher,
      headers: { ...headers, [TUNNEL_SECRET_HEADER]: this.secret },
    });
    const link = new Link({
      send: (text) => socket.send(text),
      ping: (payload) => ping(socket, Buffer.from(payload)),
      isOpen: () => socket.readyState === WebSocket.OPEN,
    });
    this.socket = socket;
    this.link = link;
    this.silentBeats = 0;
    this.timer = setInterval(() => this.beat(socket), BEAT_MS);
    socket.onopen = () => {
      link.send(HELLO);
      this.emit('open');
    };
    socket.onmessage = ({ data }) => {
      this.heard();
      const frame = parseJson(ServerFrame, String(data));
      if (frame?.kind === 'ping') link.send({ kind: 'pong', ts: frame.ts });
      else if (frame) this.emit('frame', frame, link);
    };
    socket.onclose = socket.onerror = () => this.drop(socket);
  }

  /** Over loopback, Omnigent lets a bad token open a tunnel, which then can never be bound to the session. */
  private async acceptedHeaders(): Promise<Record<string, string>> {
    await this.client.checkLogin().catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
    });
    return this.client.headers();
  }

  private heard(): void {
    this.silentBeats = 0;
    this.attempts = 0;
  }

  private beat(socket: WebSocket): void {
    if (this.silentBeats++ >= SILENT_BEATS) this.drop(socket);
    else this.link?.ping();
  }

  private drop(socket: WebSocket | undefined): void {
    if (socket !== this.socket || this.closed) return;
    this.socket = undefined;
    socket?.close();
    this.link?.release();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.connect(), backoffMs(this.attempts++));
    this.emit('down');
  }
}
