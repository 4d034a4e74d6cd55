import { existsSync } from 'node:fs';
import * as z from 'zod';
import { BuiltIn } from '../base/built-in.ts';
import { ensureBuiltIn } from '../base/built-in-launch.ts';
import { Failure } from '../base/failure.ts';
import type { ServerChoice } from '../bridge/records.ts';
import { normaliseServer } from '../omnigent/address.ts';
import { Client } from '../omnigent/client.ts';
import { localOmnigentUrl, readConfig } from '../omnigent/config.ts';
import { clientFor, envTokenDigest } from '../omnigent/credentials.ts';
import { checkServer } from '../omnigent/sessions.ts';

/** The server that the user has named anywhere. Undefined also for "local" and "". */
async function namedServer(flag: string | undefined): Promise<string | undefined> {
  const named = (flag ?? (process.env.OMNI_QWEN_SERVER || (await readConfig()).server))?.trim();
  return named && named !== 'local' ? normaliseServer(named) : undefined;
}

/** The named server, or a running local Omnigent. Undefined stands for the built-in one, which is not started. */
export async function findServer(flag: string | undefined): Promise<string | undefined> {
  const server = (await namedServer(flag)) ?? (await runningLocalOmnigent());
  return server && !isBuiltIn(server) ? server : undefined;
}

async function runningLocalOmnigent(): Promise<string | undefined> {
  const local = localOmnigentUrl();
  const isUp =
    local && (await new Client(local).request('GET', '/health', z.unknown(), { timeoutMs: 3000 }).catch(() => false));
  return isUp ? local : undefined;
}

const isBuiltIn = (server: string) => server.replace('//localhost:', '//127.0.0.1:') === new BuiltIn().url;

/** The server for a new session. The built-in one is started if it is the choice. */
export async function chooseServer(flag: string | undefined): Promise<ServerChoice> {
  const server = await findServer(flag);
  return server ? serverAt(server, server) : builtInServer();
}

/** The server of a stored session or a link. The environment's token goes only to the server that the user has named. */
export async function knownServer(known: Pick<ServerChoice, 'server'> & Partial<ServerChoice>): Promise<ServerChoice> {
  if (known.built_in) return builtInServer();
  const choice = await serverAt(normaliseServer(known.server), await namedServer(undefined));
  return { ...choice, env_token_digest: choice.env_token_digest ?? known.env_token_digest ?? null };
}

async function serverAt(server: string, named: string | undefined): Promise<ServerChoice> {
  if (isBuiltIn(server)) return builtInServer();
  return { server, built_in: false, env_token_digest: server === named ? envTokenDigest() : null };
}

async function builtInServer(): Promise<ServerChoice> {
  const builtIn = new BuiltIn();
  if (existsSync(builtIn.rules)) (await import('../server/rules.ts')).loadRules(builtIn.rules);
  return { server: await ensureBuiltIn(builtIn), built_in: true, env_token_digest: null };
}

/** A client for a server that answers and is new enough. */
export async function connect(choice: ServerChoice): Promise<Client> {
  const client = clientFor(choice);
  await checkServer(client).catch((error: unknown) => {
    const { process: server } = new BuiltIn();
    const cause = choice.built_in && server.crashLoop();
    throw cause
      ? new Failure('server_unreachable', `The built-in server does not start: ${cause}`, `See ${server.errors}`)
      : error;
  });
  return client;
}
