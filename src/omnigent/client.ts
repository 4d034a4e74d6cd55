import { Agent, type Dispatcher } from 'undici';
import type * as z from 'zod';
import { Failure, messageOf } from '../base/failure.ts';
import { parseJson } from '../base/files.ts';
import { excerpt } from '../base/text.ts';
import { ErrorBody } from '../wire/api.ts';

const TIMEOUT_MS = 20_000;
const MAX_RETRY_AFTER_MS = 5 * 60_000;

/** A request that did not succeed. */
export class ServerError extends Failure {
  /**
   * `status` is absent when there was no reply. `refused` means that the server itself said no,
   * and will again; all else may be an outage or a proxy's doing.
   */
  constructor(
    server: string,
    cause: string,
    readonly reply: { status?: number; refused?: boolean; retryAfterMs?: number } = {},
  ) {
    if (reply.status === 401) super('login_needed', `${server} wants a login.`, `Run: omni-qwen login ${server}`);
    else if (reply.refused)
      super('server_refused', `${server} refused the request (${cause}).`, 'Ask its administrator.');
    else
      super(
        'server_unreachable',
        `${server} does not answer as an Omnigent server (${cause}).`,
        'Check the address and that it runs.',
      );
  }
}

export function isRefusal(error: unknown, status?: number): error is ServerError {
  return (
    error instanceof ServerError &&
    error.reply.refused === true &&
    (status ?? error.reply.status) === error.reply.status
  );
}

export interface Credentials {
  /** Asked before every request. */
  token(): Promise<string | undefined>;
}

export interface RequestOptions {
  body?: unknown;
  signal?: AbortSignal;
  /** 0 waits for as long as the server holds the request. */
  timeoutMs?: number;
}

/** Omnigent answers a lone surrogate with a 500, and loses the items next to it. */
const wellFormed = (_key: string, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value);

function retryAfterMs(header: unknown): number | undefined {
  if (typeof header !== 'string') return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, MAX_RETRY_AFTER_MS) : undefined;
}

/** JSON over HTTP to one server. It follows no redirect. */
export class Client {
  readonly dispatcher: Dispatcher = new Agent();

  constructor(
    readonly server: string,
    private readonly credentials?: Credentials,
  ) {}

  async headers(): Promise<Record<string, string>> {
    const token = await this.credentials?.token();
    return { origin: 'omnigent://internal', ...(token ? { authorization: `Bearer ${token}` } : {}) };
  }

  /** An empty reply is read as null. */
  async request<T>(
    method: Dispatcher.HttpMethod,
    path: string,
    schema: z.ZodType<T>,
    options: RequestOptions = {},
  ): Promise<T> {
    const { status, text, headers } = await this.exchange(method, path, options);
    if (status < 300) {
      const value = parseJson(schema, text || 'null');
      if (value !== undefined) return value;
      throw new ServerError(this.server, `an unexpected reply to ${method} ${path.split('?')[0]}`, { status });
    }
    const explanation = parseJson(ErrorBody, text);
    const isFinal = status >= 400 && status < 500 && ![401, 408, 425, 429].includes(status);
    throw new ServerError(this.server, `HTTP ${status}${explanation ? `: ${excerpt(explanation, 300)}` : ''}`, {
      status,
      refused: status === 413 || (isFinal && explanation !== undefined),
      retryAfterMs: retryAfterMs(headers['retry-after']),
    });
  }

  private async exchange(
    method: Dispatcher.HttpMethod,
    path: string,
    { body, signal, timeoutMs = TIMEOUT_MS }: RequestOptions,
  ) {
    const url = new URL(`${this.server}${path}`);
    const headers = { ...(await this.headers()), 'content-type': 'application/json' };
    try {
      const response = await this.dispatcher.request({
        origin: url.origin,
        path: `${url.pathname}${url.search}`,
        method,
        headers,
        body: body === undefined ? undefined : JSON.stringify(body, wellFormed),
        signal,
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
      });
      return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
    } catch (error) {
      signal?.throwIfAborted();
      throw new ServerError(this.server, messageOf(error instanceof AggregateError ? error.errors[0] : error));
    }
  }
}
