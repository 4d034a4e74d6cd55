import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { pollFor } from '../../base/timing.ts';
import { HostHello, HostReply, RunnerExited, type HostRequest } from '../../wire/host-frames.ts';
import { Refusal } from '../refusal.ts';
import { watchSilence } from './silence.ts';

const REPLY_WITHIN_MS = 150_000;
/** The server's own host connects just after the server starts. */
const CONNECTED_WITHIN_MS = 5000;
/** The page tells a missing file and a stale save from other refusals. */
const RefusedWith = z.literal([400, 404, 409]).catch(400);

type Asked = HostRequest extends infer Request
  ? Request extends unknown
    ? Omit<Request, 'request_id'>
    : never
  : never;

interface Host {
  name: string;
  socket: WebSocket;
  waiting: Map<string, (reply?: HostReply) => void>;
}

/** The server's end of the hosts' tunnels. */
export class Hosts extends EventEmitter<{ exited: [runnerId: string, error: string] }> {
  private readonly online = new Map<string, Host>();

  /** `ownId` names the host that shares the server's process. It serves the sessions that name no other. */
  constructor(private readonly ownId: () => string | undefined) {
    super();
    this.setMaxListeners(0);
  }

  async list() {
    await this.find(undefined);
    const all = [...this.online].map(([host_id, { name }]) => ({ host_id, name, status: 'online' }));
    return all.sort((a, b) => Number(b.host_id === this.ownId()) - Number(a.host_id === this.ownId()));
  }

  accept(id: string, socket: WebSocket): void {
    const host: Host = { name: '', socket, waiting: new Map() };
    this.online.get(id)?.socket.terminate();
    this.online.set(id, host);
    watchSilence(socket);
    socket.on('message', (data: Buffer) => this.receive(host, data.toString()));
    socket.on('close', () => {
      for (const settle of host.waiting.values()) settle();
      if (this.online.get(id) === host) this.online.delete(id);
    });
  }

  /** Resolves to the host's reply. Rejects with its words if it refuses, and if it is offline or silent. */
  async ask(id: string | null | undefined, request: Asked): Promise<HostReply> {
    const host = await this.find(id);
    const reply = host && (await this.send(host, request));
    if (!reply) throw new Refusal(503, 'host_offline', 'The host is not connected.');
    if (reply.error) throw new Refusal(RefusedWith.parse(reply.error_status), 'host_refused', reply.error);
    return reply;
  }

  private find(id: string | null | undefined): Promise<Host | undefined> {
    return pollFor(() => this.online.get(id ?? this.ownId() ?? ''), { timeoutMs: CONNECTED_WITHIN_MS });
  }

  private send({ socket, waiting }: Host, request: Asked): Promise<HostReply | undefined> {
    const request_id = randomUUID();
    return new Promise((resolve) => {
      const settle = (reply?: HostReply) => {
        clearTimeout(timer);
        waiting.delete(request_id);
        resolve(reply);
      };
      const timer = setTimeout(settle, REPLY_WITHIN_MS);
      waiting.set(request_id, settle);
      socket.send(JSON.stringify({ ...request, request_id }));
    });
  }

  private receive(host: Host, text: string): void {
    const reply = parseJson(HostReply, text);
    if (reply) return host.waiting.get(reply.request_id)?.(reply);
    const exit = parseJson(RunnerExited, text);
    if (exit) this.emit('exited', exit.runner_id, exit.error);
    host.name = parseJson(HostHello, text)?.name ?? host.name;
  }
}
