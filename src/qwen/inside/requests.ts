// All that qwen sends to a model goes through a `fetch`: Node's own, or that of an undici which qwen has bundled.
import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { RequestEdit, RequestRuling } from './contract.ts';
import type { Undici } from './own-tools.ts';

type Fetch = typeof fetch;

/** OpenAI's chat, responses and embeddings, Anthropic's messages, and Gemini's methods. */
const MODEL_PATH =
  /(\/(chat\/completions|responses|embeddings|v1\/messages(\/count_tokens)?)|:((stream)?generateContent|countTokens|embedContent|batchEmbedContents))(\?|$)/i;

/** Each tells of a request before any of it is sent. Only newer versions of Node have the second. */
const CHANNELS = ['undici:request:create', 'http.client.request.created', 'http.client.request.start'];

const isForModel = (method = '', address = '') => method.toUpperCase() === 'POST' && MODEL_PATH.test(address);

interface Parts {
  /** Called in the tick of qwen's `fetch`. Undefined where no policy holds. */
  rule?: (body: string, signal: AbortSignal | undefined) => Promise<RequestRuling>;
  /** Gives the response that qwen is to read in the place of this one. */
  meter: (response: Response) => Response;
}

/** Holds each request to a model until the daemon has ruled on it. */
export class ModelRequests {
  /** Has a store within a `fetch` that was ruled on. What the response sets off inherits it, so it is closed then. */
  private readonly passing = new AsyncLocalStorage<{ isOpen: boolean }>();

  constructor(private readonly parts: Parts) {}

  wrap(original: Fetch): Fetch {
    const apply = (send: Fetch, self: unknown, args: Parameters<Fetch>) => {
      const [address, init] = args;
      const isReadable = typeof init?.body === 'string' && !(address instanceof Request);
      return isReadable && isForModel(init.method, String(address)) && !this.passing.getStore()?.isOpen
        ? this.pass(init.body as string, init, (ruled) => send.call(self, address, ruled))
        : Reflect.apply(send, self, args);
    };
    return new Proxy(original, { apply });
  }

  /** Watches through a handle that shares nothing with `wrap`, and tells of each request whether it came by there. */
  watch(onRequest: (wasRuledOn: boolean) => void): void {
    for (const channel of CHANNELS)
      subscribe(channel, (message) => {
        const { method, path } = (message as { request?: { method?: string; path?: string } }).request ?? {};
        if (isForModel(method, path)) onRequest(this.passing.getStore()?.isOpen === true);
      });
  }

  private async pass(given: string, init: RequestInit, send: (init: RequestInit) => Promise<Response>) {
    const { edits = [], refusal } = (await this.parts.rule?.(given, init.signal ?? undefined)) ?? {};
    if (refusal) return Response.json({ error: { message: refusal } }, { status: 400 });
    const pass = { isOpen: true };
    try {
      return this.parts.meter(
        await this.passing.run(pass, send, edits.length > 0 ? withBody(init, edited(given, edits)) : init),
      );
    } finally {
      pass.isOpen = false;
    }
  }
}

export function edited(json: string, edits: RequestEdit[]): string {
  type Json = Record<string, unknown>;
  const body = JSON.parse(json) as Json;
  for (const { path, value } of edits)
    path.slice(0, -1).reduce((owner, key) => owner[key] as Json, body)[path.at(-1) ?? ''] = value;
  return JSON.stringify(body);
}

function withBody(init: RequestInit, body: string): RequestInit {
  const headers = new Headers(init.headers);
  headers.delete('content-length');
  return { ...init, body, headers: Object.fromEntries(headers) };
}

/**
 * Calls `onLoad` with the exports of each undici as it loads, wherever a bundler has put it. Its last lines assign
 * `MockAgent` to a plain object that has `fetch` by then, and an assignment runs a setter of the prototype.
 */
export function onUndici(objects: object, onLoad: (undici: Undici & { fetch: Fetch }) => void): void {
  Object.defineProperty(objects, 'MockAgent', {
    configurable: true,
    set(this: { fetch?: unknown }, value: unknown) {
      Object.defineProperty(this, 'MockAgent', { value, writable: true, enumerable: true, configurable: true });
      if (typeof this.fetch === 'function') onLoad(this as Undici & { fetch: Fetch });
    },
  });
}
