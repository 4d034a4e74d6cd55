import type { Server } from 'node:net';
import type { BuiltIn } from './files.ts';
import { Failure } from '../base/failure.ts';
import { listenOn, randomPort } from '../base/ports.ts';
import { withLock } from '../base/lock.ts';
import { sharedEnvironment } from '../base/process/shared-environment.ts';
import { createLifeline, supervise } from '../base/process/supervisor.ts';

/** Takes `port`, or else the server's usual port, or a new one if that is taken. Call with the folder's lock held. */
export async function claimPort(builtIn: BuiltIn, port?: number): Promise<Server> {
  builtIn.secret();
  for (let tried = port ?? builtIn.address.read()?.port ?? randomPort(); ; tried = randomPort()) {
    const listener = await listenOn(tried);
    if (listener) builtIn.address.write({ version: 1, port: tried });
    if (listener) return listener;
    if (port)
      throw new Failure(
        'server_unreachable',
        `Port ${port} is taken by another program.`,
        'End that program, or use another port.',
      );
  }
}

/**
 * Starts the built-in server unless it runs, and returns its URL. Its supervisor holds the listening
 * socket, so nobody else can take the port between a crash and the restart, and a request can be sent at once.
 */
export async function ensureBuiltIn(builtIn: BuiltIn, port?: number): Promise<string> {
  if (!builtIn.process.isAlive()) {
    await withLock(builtIn.makeFolder(), async () => {
      if (builtIn.process.isAlive()) return;
      await createLifeline(builtIn.process.lifeline, builtIn.env);
      const listener = await claimPort(builtIn, port);
      const env = sharedEnvironment(builtIn.env);
      await supervise(builtIn.process, 'server', { env, listener }).finally(() => listener.close());
    });
  }
  return builtIn.url ?? '';
}
