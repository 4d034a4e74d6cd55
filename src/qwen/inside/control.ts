import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';

/** Posts to the daemon's control socket, and resolves to the reply. Rejects if there is none, or it is an error. */
export async function askDaemon(socketPath: string, path: string, body: string, signal?: AbortSignal): Promise<string> {
  const folder = lstatSync(dirname(socketPath));
  if (!folder.isDirectory() || folder.uid !== process.getuid?.()) throw new Error("The socket's folder is not ours");
  const { request } = await import('node:http');
  return new Promise((resolve, reject) => {
    const options = { socketPath, method: 'POST', path, agent: false, signal };
    request(options, (reply) => (reply.statusCode === 200 ? resolve(text(reply)) : reject(new Error('No decision'))))
      .on('error', reject)
      .end(body);
  });
}
