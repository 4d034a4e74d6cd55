import { existsSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { asFailure } from '../base/failure.ts';
import { makePrivateFolder } from '../base/files.ts';
import { controlSocketIn } from './sockets.ts';

export type Route = (body: string, query: URLSearchParams) => Promise<object>;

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
      void this.handle(request).then(([status, body]) => response.writeHead(status).end(JSON.stringify(body)));
    });
    this.server.on('error', this.problem).listen(path);
  }

  close(): void {
    this.server?.close();
    this.server?.closeAllConnections();
  }

  private async handle(request: IncomingMessage): Promise<[number, object]> {
    try {
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://daemon');
      const route = this.routes[pathname];
      return route ? [200, await route(await text(request), searchParams)] : [404, {}];
    } catch (error) {
      const { code, message, hint } = asFailure(error);
      if (code === 'internal') this.problem(error);
      return [500, { error: { code, message, hint } }];
    }
  }
}
