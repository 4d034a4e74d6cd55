import { createHash } from 'node:crypto';
import { BuiltIn } from '../base/built-in.ts';
import { messageOf } from '../base/failure.ts';
import type { ServerChoice } from '../bridge/records.ts';
import { Client, ServerError, type Credentials } from './client.ts';

const digestOf = (token: string) => createHash('sha256').update(token).digest('hex');
const envToken = () => process.env.OMNIGENT_REMOTE_AUTH_TOKEN?.trim() || undefined;

/** The environment's token names no server. A session keeps its digest, to tell later whether it is that session's. */
export function envTokenDigest(): string | null {
  const token = envToken();
  return token ? digestOf(token) : null;
}

/** The secret goes out only while our own server holds the port, so a dead one is started first. */
function builtInCredentials(server: string): Credentials {
  const builtIn = new BuiltIn();
  return {
    async token() {
      if (!builtIn.process.isAlive()) {
        const { ensureBuiltIn } = await import('../base/built-in-launch.ts');
        await ensureBuiltIn(builtIn, Number(new URL(server).port)).catch((error: unknown) => {
          throw new ServerError(server, messageOf(error));
        });
      }
      if (builtIn.url !== server) throw new ServerError(server, `the built-in server has moved to ${builtIn.url}`);
      return builtIn.secret();
    },
  };
}

export function clientFor({ server, built_in, env_token_digest }: ServerChoice): Client {
  if (built_in) return new Client(server, builtInCredentials(server));
  const token = env_token_digest === envTokenDigest() ? envToken() : undefined;
  return new Client(server, { token: () => Promise.resolve(token) });
}
