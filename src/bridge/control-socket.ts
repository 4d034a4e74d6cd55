import { existsSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { asFailure } from '../base/failure.ts';
import { makePrivateFolder } from '../base/files.ts';
import { controlSocketIn } from './sockets.ts';

/** `signal` aborts when the caller has gone. */
export type Route = (body: string, query: URLSearchParams, signal: AbortSignal) => Promise<object>;

/** JSON over HTTP on a socket in the session's private folder, for qwen's hooks and the command line. */
export class ControlSocket {
  private server: Server | undefined;

  constructor(
    private readonly socketDir: string,
    private readonly routes: Record<string, Route>,
    private readonly problem: (error: unknown) => void,
  ) {}

  /** Listens, also anew after a tmp cleaner has removed the socket. */
  ensureListening(): void {
    const path = controlSocketIn(this.socketDir);
    if (this.server && existsSync(path)) return;
    this.server?.close();
    makePrivateFolder(this.socketDir);
    rmSync(path, { force: true });
    this.server = createServer((request, response) => {
      const caller = new AbortController();
      response.once('close', () => response.writableEnded || caller.abort());
      void this.handle(request, caller.signal).then(([status, body]) =>
        response.writeHead(status).end(JSON.stringify(body)),
      );
    });
    this.server.on('error', this.problem).listen(path);
  }

  close(): void {
    this.server?.close();
    this.server?.closeAllConnections();
  }

  private async handle(request: IncomingMessage, signal: AbortSignal): Promise<[number, object]> {
    try {
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://daemon');
      const route = this.routes[pathname];
      return route ? [200, await route(await text(request), searchParams, signal)] : [404, {}];
    } catch (error) {
      const { code, message, hint } = asFailure(error);
      if (code === 'internal' && !signal.aborted) this.problem(error);
      return [500, { error: { code, message, hint } }];
    }
  }
}
