import type { Agent } from 'node:http';
import * as z from 'zod';
import type { Env } from '../../base/environment.ts';
import { Failure, messageOf } from '../../base/failure.ts';
import { parseJson, type Schema } from '../../base/files.ts';
import { limitsOf } from '../../base/limits.ts';
import { excerpt } from '../../base/text.ts';
import { ErrorBody, NotFoundBody, type Absence } from '../../wire/api.ts';
import { dispatch, dispatcherFor, type HttpReply } from './dispatcher.ts';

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
    readonly why: string,
    readonly reply: { status?: number; refused?: boolean; retryAfterMs?: number; absence?: Absence } = {},
    advice?: Advice,
  ) {
    if (advice) super(reply.status === 401 ? 'login_needed' : 'server_unreachable', advice.message, advice.hint);
    else if (reply.status === 401) super('login_needed', `${server} wants a login.`, `Run: omni-qwen login ${server}`);
    else if (reply.refused)
      super('server_refused', `${server} refused the request (${why}).`, 'Ask its administrator.');
    else
      super(
        'server_unreachable',
        `${server} does not answer as an Omnigent server (${why}).`,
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

interface Reply extends HttpReply {
  /** The method and the path, for messages. */
  asked: string;
}

/** JSON over HTTP to one server. It follows no redirect, so a token goes nowhere else. */
export class Client {
  private route: Agent | undefined;
  private isClosed = false;

  /** `env` holds the proxy and certificate settings. */
  constructor(
    readonly server: string,
    readonly env: Env,
    private readonly credentials?: Credentials,
  ) {}

  get dispatcher(): Agent {
    if (this.isClosed) throw new ServerError(this.server, 'the client is closed');
    return (this.route ??= dispatcherFor(new URL(this.server), this.env));
  }

  /** Runs `work`, then closes the client's connections for good. A request that is still under way fails. */
  async closeAfter<T>(work: (client: Client) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } finally {
      this.isClosed = true;
      this.route?.destroy();
    }
  }

  async headers(): Promise<Record<string, string>> {
    return headersWith(await this.credentials?.token());
  }

  /** Throws unless the server accepts our token. /v1/me cannot tell: it refuses the device flow's good tokens. */
  async checkLogin(): Promise<void> {
    await this.request('GET', '/v1/agents?limit=1', z.unknown(), { timeoutMs: 10_000 });
  }

  async request<T>(method: string, path: string, schema: Schema<T>, options: RequestOptions = {}): Promise<T> {
    return this.read(await this.exchange(method, path, options), schema);
  }

  /** A reply's value, or its error. An empty reply is read as null. */
  read<T>({ asked, status, text, headers }: Reply, schema: Schema<T>): T {
    if (status < 300) {
      const value = parseJson(schema, text || 'null');
      if (value !== undefined) return value;
      throw new ServerError(this.server, `an unexpected reply to ${asked}`, { status });
    }
    if (status === 401) throw new ServerError(this.server, 'HTTP 401', { status }, this.credentials?.advice?.());
    const explanation = parseJson(ErrorBody, text);
    const absence = status === 404 ? parseJson(NotFoundBody, text)?.error.absence : undefined;
    const isFinal = absence !== undefined || (status >= 400 && status < 500 && ![404, 408, 425, 429].includes(status));
    throw new ServerError(this.server, `HTTP ${status}${explanation ? `: ${excerpt(explanation, 300)}` : ''}`, {
      status,
      refused: status === 413 || (isFinal && explanation !== undefined),
      absence,
      retryAfterMs: retryAfterMs(headers['retry-after']),
    });
  }

  /** The reply, whatever its status. After a 401 the request is made once more if the token could be renewed. */
  async exchange(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
    const token = await this.credentials?.token();
    const reply = await this.send(method, path, token, options);
    if (reply.status !== 401 || !(await this.credentials?.renew?.(token))) return reply;
    return this.send(method, path, await this.credentials?.token(), options);
  }

  private async send(
    method: string,
    path: string,
    token: string | undefined,
    { body, form, headers, signal, timeoutMs = limitsOf(this.env).request * 1000 }: RequestOptions,
  ): Promise<Reply> {
    const url = new URL(`${this.server}${path}`);
    const { dispatcher } = this;
    const type = form ? 'application/x-www-form-urlencoded' : 'application/json';
    try {
      const response = await dispatch(dispatcher, url, {
        method,
        headers: { ...headers, ...headersWith(token), 'content-type': type },
        body: form ? new URLSearchParams(form).toString() : JSON.stringify(body, wellFormed),
        signal,
        timeoutMs,
      });
      return { ...response, asked: `${method} ${path.split('?')[0]}` };
    } catch (error) {
      signal?.throwIfAborted();
      throw unreachable(this.server, error);
    }
  }
}
