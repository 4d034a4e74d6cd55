import type { Dispatcher } from 'undici';
import * as z from 'zod';
import { Failure, messageOf } from '../base/failure.ts';
import { parseJson } from '../base/files.ts';
import { excerpt } from '../base/text.ts';
import { ErrorBody } from '../wire/api.ts';
import { dispatcherFor } from './route.ts';

const TIMEOUT_MS = 20_000;
const MAX_RETRY_AFTER_MS = 5 * 60_000;

export type Advice = Pick<Failure, 'message' | 'hint'>;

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
    advice?: Advice,
  ) {
    if (advice) super(reply.status === 401 ? 'login_needed' : 'server_unreachable', advice.message, advice.hint);
    else if (reply.status === 401) super('login_needed', `${server} wants a login.`, `Run: omni-qwen login ${server}`);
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
  /** Called after a 401. True if there is now another token to try. */
  renew?(refused: string | undefined): Promise<boolean>;
  /** What to say about a 401 that a plain login would not cure. */
  advice?(): Advice | undefined;
}

export interface RequestOptions {
  body?: unknown;
  /** Sent in place of a JSON body. */
  form?: Record<string, string>;
  headers?: Record<string, string>;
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

function headersWith(token: string | undefined): Record<string, string> {
  return { origin: 'omnigent://internal', ...(token ? { authorization: `Bearer ${token}` } : {}) };
}

function unreachable(server: string, error: unknown): ServerError {
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error).trim();
  const untrusted = {
    message: `${server} has a certificate that is not trusted (${cause}).`,
    hint: 'For a private CA, name its PEM file in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS.',
  };
  return new ServerError(server, cause, {}, /certificate/i.test(cause) ? untrusted : undefined);
}

interface Reply {
  /** The method and the path, for messages. */
  asked: string;
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  text: string;
}

/** JSON over HTTP to one server. It follows no redirect, so a token goes nowhere else. */
export class Client {
  private route: Dispatcher | undefined;

  constructor(
    readonly server: string,
    private readonly credentials?: Credentials,
  ) {}

  get dispatcher(): Dispatcher {
    return (this.route ??= dispatcherFor(new URL(this.server)));
  }

  async headers(): Promise<Record<string, string>> {
    return headersWith(await this.credentials?.token());
  }

  /** Throws unless the server accepts our token. /v1/me cannot tell: it refuses the device flow's good tokens. */
  async checkLogin(): Promise<void> {
    await this.request('GET', '/v1/agents?limit=1', z.unknown(), { timeoutMs: 10_000 });
  }

  async request<T>(
    method: Dispatcher.HttpMethod,
    path: string,
    schema: z.ZodType<T>,
    options: RequestOptions = {},
  ): Promise<T> {
    return this.read(await this.exchange(method, path, options), schema);
  }

  /** A reply's value, or its error. An empty reply is read as null. */
  read<T>({ asked, status, text, headers }: Reply, schema: z.ZodType<T>): T {
    if (status < 300) {
      const value = parseJson(schema, text || 'null');
      if (value !== undefined) return value;
      throw new ServerError(this.server, `an unexpected reply to ${asked}`, { status });
    }
    if (status === 401) throw new ServerError(this.server, 'HTTP 401', { status }, this.credentials?.advice?.());
    const explanation = parseJson(ErrorBody, text);
    const isFinal = status >= 400 && status < 500 && ![408, 425, 429].includes(status);
    throw new ServerError(this.server, `HTTP ${status}${explanation ? `: ${excerpt(explanation, 300)}` : ''}`, {
      status,
      refused: status === 413 || (isFinal && explanation !== undefined),
      retryAfterMs: retryAfterMs(headers['retry-after']),
    });
  }

  /** The reply, whatever its status. After a 401 the request is made once more if the token could be renewed. */
  async exchange(method: Dispatcher.HttpMethod, path: string, options: RequestOptions = {}): Promise<Reply> {
    const token = await this.credentials?.token();
    const reply = await this.send(method, path, token, options);
    if (reply.status !== 401 || !(await this.credentials?.renew?.(token))) return reply;
    return this.send(method, path, await this.credentials?.token(), options);
  }

  private async send(
    method: Dispatcher.HttpMethod,
    path: string,
    token: string | undefined,
    { body, form, headers, signal, timeoutMs = TIMEOUT_MS }: RequestOptions,
  ): Promise<Reply> {
    const url = new URL(`${this.server}${path}`);
    const { dispatcher } = this;
    const type = form ? 'application/x-www-form-urlencoded' : 'application/json';
    try {
      const response = await dispatcher.request({
        origin: url.origin,
        path: `${url.pathname}${url.search}`,
        method,
        headers: { ...headers, ...headersWith(token), 'content-type': type },
        body: form ? new URLSearchParams(form).toString() : JSON.stringify(body, wellFormed),
        signal,
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
      });
      const asked = `${method} ${path.split('?')[0]}`;
      return { asked, status: response.statusCode, headers: response.headers, text: await response.body.text() };
    } catch (error) {
      signal?.throwIfAborted();
      throw unreachable(this.server, error);
    }
  }
}
