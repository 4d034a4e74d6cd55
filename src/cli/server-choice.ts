import { Failure } from '../base/failure.ts';
import { normaliseServer } from '../omnigent/address.ts';
import { Client } from '../omnigent/client.ts';
import { checkServer } from '../omnigent/sessions.ts';

/** The server for a new session. */
export function chooseServer(flag: string | undefined): Promise<string> {
  const named = flag ?? process.env.OMNI_QWEN_SERVER;
  if (!named) throw new Failure('usage', 'No server is named.', 'Pass --server URL or set OMNI_QWEN_SERVER.');
  return Promise.resolve(normaliseServer(named));
}

/** A client for a server that answers and is new enough. */
export async function connect(server: string): Promise<Client> {
  const client = new Client(server);
  await checkServer(client);
  return client;
}
