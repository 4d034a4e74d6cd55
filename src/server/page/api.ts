import { ErrorBody } from './shapes.ts';

const TOKEN_KEY = 'omni-qwen-token';

/** `status` is 0 when the server gave no answer. */
export class RequestFailure extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof RequestFailure && error.status === status;
export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Keeps the token that a sign-in link brought, and takes the used ticket out of the address. */
export function signIn(): void {
  const slot = document.querySelector<HTMLMetaElement>(`meta[name="${TOKEN_KEY}"]`);
  if (slot?.content) localStorage.setItem(TOKEN_KEY, slot.content);
  slot?.remove();
  history.replaceState(null, '', location.pathname);
}

interface Options {
  method?: string;
  body?: object;
  signal?: AbortSignal;
}

export async function request(path: string, { method, body, signal }: Options = {}): Promise<Response> {
  const response = await fetch(`/v1/sessions${path}`, {
    method: method ?? (body ? 'POST' : 'GET'),
    headers: { authorization: `Bearer ${localStorage.getItem(TOKEN_KEY) ?? ''}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    signal,
  }).catch(() => {
    throw new RequestFailure(0, 'The server does not answer. If it has stopped, run `omni-qwen serve`.');
  });
  if (response.ok) return response;
  const refusal = ErrorBody.safeParse(await response.json().catch(() => undefined)).data;
  throw new RequestFailure(response.status, refusal?.error.message ?? `The server answered ${response.status}.`);
}

export async function getJson(path: string, signal: AbortSignal): Promise<unknown> {
  return (await request(path, { signal })).json();
}

export function sendMessage(id: string, text: string, stable_id: string) {
  const data = { role: 'user', content: [{ type: 'input_text', text }], stable_id };
  return request(`/${id}/events`, { body: { type: 'message', data } });
}

export function answerCard(id: string, cardId: string, action: 'accept' | 'decline', content?: object) {
  return request(`/${id}/elicitations/${encodeURIComponent(cardId)}/resolve`, { body: { action, content } });
}

export const stopTurn = (id: string) => request(`/${id}/events`, { body: { type: 'interrupt', data: {} } });
export const deleteSession = (id: string) => request(`/${id}`, { method: 'DELETE' });
