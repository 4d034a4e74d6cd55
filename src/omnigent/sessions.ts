import * as z from 'zod';
import { Failure } from '../base/failure.ts';
import { isOlder } from '../base/text.ts';
import { type Tokens, combineTokens, NO_TOKENS } from '../session/values.ts';
import { Acknowledgement, Agent, AGENT_NAME, listOf, Snapshot, Version, type WireEvent } from '../wire/api.ts';
import { isRefusal, type Client, type RequestOptions } from './client.ts';

export const MINIMUM_VERSION = '0.14.0';

/** The server's version, if it answers and is new enough. */
export async function checkServer(client: Client): Promise<string> {
  const { version } = await client
    .request('GET', '/api/version', Version, { timeoutMs: 10_000 })
    .catch((error: unknown) => {
      if (!isRefusal(error, 404)) throw error;
      throw new Failure('server_unreachable', `${client.server} is not an Omnigent server.`, 'Check the address.');
    });
  if (!isOlder(version, MINIMUM_VERSION)) return version;
  throw new Failure(
    'server_too_old',
    `${client.server} runs Omnigent ${version}.`,
    `Upgrade it to ${MINIMUM_VERSION} or later.`,
  );
}

export async function qwenAgentId(client: Client): Promise<string> {
  const agents = await client.request('GET', '/v1/agents?limit=1000', listOf(Agent));
  const agent = agents.data.find(({ name }) => name === AGENT_NAME);
  if (agent) return agent.id;
  throw new Failure('server_refused', `${client.server} has no ${AGENT_NAME} agent.`, 'Ask its administrator.');
}

export async function createSession(client: Client, fields: { workspace: string; title?: string }): Promise<Snapshot> {
  return client.request('POST', '/v1/sessions', Snapshot, { body: { agent_id: await qwenAgentId(client), ...fields } });
}

/** The newest qwen sessions on the server. */
export async function listSessions(client: Client): Promise<Snapshot[]> {
  const path = `/v1/sessions?agent_name=${AGENT_NAME}&sort_by=updated_at&limit=100`;
  return (await client.request('GET', path, listOf(Snapshot), { timeoutMs: 5000 })).data;
}

export function tokensOf({ usage_by_model }: Snapshot): Tokens {
  return Object.values(usage_by_model ?? {}).reduce((total, used) => {
    const cached_tokens = used.cache_read_input_tokens ?? 0;
    const input_tokens = (used.input_tokens ?? 0) + cached_tokens;
    return combineTokens(total, { input_tokens, cached_tokens, output_tokens: used.output_tokens ?? 0 });
  }, NO_TOKENS);
}

/** A session with no runner at all also reports one as online. */
export function hasLiveRunner({ runner_id, runner_online }: Snapshot): boolean {
  return Boolean(runner_id && runner_online);
}

/** One session on the server. */
export class RemoteSession {
  readonly path: string;

  constructor(
    readonly client: Client,
    readonly id: string,
  ) {
    this.path = `/v1/sessions/${id}`;
  }

  snapshot(): Promise<Snapshot> {
    return this.client.request('GET', `${this.path}?include_items=false`, Snapshot);
  }

  update(fields: object): Promise<Snapshot> {
    return this.client.request('PATCH', this.path, Snapshot, { body: fields });
  }

  async delete(): Promise<void> {
    await this.client.request('DELETE', this.path, z.unknown());
  }

  async post(event: WireEvent): Promise<void> {
    await this.call('/events', Acknowledgement, { body: event });
  }

  async postAll(events: WireEvent[]): Promise<void> {
    await this.call('/events', z.array(Acknowledgement).length(events.length), { body: events });
  }

  call<T>(route: string, schema: z.ZodType<T>, options: RequestOptions): Promise<T> {
    return this.client.request('POST', `${this.path}${route}`, schema, options);
  }
}
