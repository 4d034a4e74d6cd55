import { getJson, hasStatus, request } from './api.ts';
import type { Conversation } from './conversation.ts';
import { ItemPage, LiveEvent } from './shapes.ts';

/** The server sends a heartbeat every 15 seconds. */
const MAX_SILENCE_MS = 40_000;
const RETRY_MS = 1000;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

async function catchUp(id: string, conversation: Conversation, signal: AbortSignal): Promise<void> {
  for (let hasMore = true; hasMore;) {
    const after = conversation.lastId ? `&after=${encodeURIComponent(conversation.lastId)}` : '';
    const page = ItemPage.parse(await getJson(`/${id}/items?limit=1000${after}`, signal));
    for (const item of page.data) conversation.add(item);
    hasMore = page.has_more;
  }
}

async function readStream(id: string, conversation: Conversation, stop: AbortSignal, changed: () => void) {
  const connection = new AbortController();
  const signal = AbortSignal.any([stop, connection.signal]);
  const watchSilence = () => setTimeout(() => connection.abort(), MAX_SILENCE_MS);
  let silence = watchSilence();
  try {
    // The stream opens first and is read last, so that no item is missed and none comes out of order.
    const { body } = await request(`/${id}/stream`, { signal });
    await catchUp(id, conversation, signal);
    conversation.dropPreviews();
    const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(silence);
      silence = watchSilence();
      const lines = (rest + chunk.value).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) {
        const event = line.startsWith('data: {') && LiveEvent.safeParse(JSON.parse(line.slice(6))).data;
        if (event) conversation.apply(event);
      }
      changed();
    }
  } finally {
    clearTimeout(silence);
    connection.abort();
  }
}

/** Keeps a conversation up to date, through any break, until `stop` or the session's deletion. */
export async function follow(
  id: string,
  conversation: Conversation,
  stop: AbortSignal,
  report: (isConnected: boolean) => void,
): Promise<void> {
  while (!stop.aborted && !conversation.isGone) {
    await readStream(id, conversation, stop, () => report(true)).catch((error: unknown) => {
      if (hasStatus(error, 404)) conversation.isGone = true;
    });
    if (!stop.aborted) report(false);
    await pause(RETRY_MS);
  }
}
