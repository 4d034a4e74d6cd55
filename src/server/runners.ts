import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import { parseJson } from '../base/files.ts';

const REPLY_WITHIN_MS = 30_000;
const DEAD_AFTER_MS = 90_000;

const ReplyFrame = z.object({
  kind: z.string(),
  id: z.string(),
  status: z.number().optional(),
  body: z.string().optional(),
});

export interface RunnerReply {
  status: number;
  body: string;
}

/** The server's end of the runners' tunnels. */
export class Runners extends EventEmitter<{ change: [runnerId: string] }> {
  private readonly sockets = new Map<string, WebSocket>();
  private readonly waiting = new Map<
    string,
    RunnerReply & { socket: WebSocket; settle: (reply?: RunnerReply) => void }
  >();

  get count(): number {
    return this.sockets.size;
  }

  isOnline(runnerId: string | null): boolean {
    return this.sockets.has(runnerId ?? '');
  }

  accept(runnerId: string, socket: WebSocket): void {
    this.sockets.get(runnerId)?.terminate();
    this.sockets.set(runnerId, socket);
    // A runner pings every few seconds, so a socket that stays silent is dead.
    const silence = setTimeout(() => socket.terminate(), DEAD_AFTER_MS);
    socket.on('ping', () => silence.refresh());
    socket.on('message', (data: Buffer) => this.receive(data.toString()));
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      clearTimeout(silence);
      for (const request of this.waiting.values()) if (request.socket === socket) request.settle();
      if (this.sockets.get(runnerId) === socket) this.sockets.delete(runnerId);
      this.emit('change', runnerId);
    });
    this.emit('change', runnerId);
  }

  /** Undefined when the runner is offline or does not answer. */
  request(runnerId: string | null, method: string, path: string, body?: object): Promise<RunnerReply | undefined> {
    const socket = this.sockets.get(runnerId ?? '');
    if (!socket) return Promise.resolve(undefined);
    const id = randomUUID();
    return new Promise((resolve) => {
      const settle = (reply?: RunnerReply) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        resolve(reply);
      };
      const timer = setTimeout(settle, REPLY_WITHIN_MS);
      this.waiting.set(id, { socket, settle, status: 502, body: '' });
      socket.send(JSON.stringify({ kind: 'request', id, method, path, body: body && JSON.stringify(body) }));
    });
  }

  private receive(text: string): void {
    const frame = parseJson(ReplyFrame, text);
    const request = this.waiting.get(frame?.id ?? '');
    if (!frame || !request) return;
    request.status = frame.status ?? request.status;
    request.body += frame.body ?? '';
    if (frame.kind === 'response.end') request.settle(request);
  }
}
