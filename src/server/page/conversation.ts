import type { Item, LiveEvent, Session } from './shapes.ts';

const SHOWN_TYPES = ['message', 'reasoning', 'function_call', 'function_call_output', 'error', 'slash_command'];

/** One entry of the transcript. A tool call and its result share a row. */
export interface Row {
  item: Item;
  result?: string;
}

/** What the page knows of one session. */
export class Conversation {
  readonly rows: Row[] = [];
  session: Session | undefined;
  isGone = false;
  /** The newest item, after which a catch-up goes on. */
  lastId: string | undefined;
  /** The reply and the thinking that are still being written. */
  reply: { id: string; text: string } | undefined;
  thinking = '';
  private readonly seen = new Set<string>();
  private readonly openCalls = new Map<string, Row>();

  add(item: Item): void {
    if (this.seen.has(item.id)) return;
    this.seen.add(item.id);
    this.lastId = item.id;
    const call = item.type === 'function_call_output' && this.openCalls.get(item.call_id);
    if (call) {
      call.result = item.output;
      this.openCalls.delete(item.call_id);
    } else if (SHOWN_TYPES.includes(item.type)) {
      const row = { item };
      this.rows.push(row);
      if (item.type === 'function_call') this.openCalls.set(item.call_id, row);
    }
  }

  apply(event: LiveEvent): void {
    switch (event.type) {
      case 'session.updated':
        this.session = event.session;
        if (event.session.status !== 'running') this.dropPreviews();
        return;
      case 'session.deleted':
        this.isGone = true;
        return;
      case 'response.output_text.delta': {
        const before = this.reply?.id === event.message_id ? this.reply.text : '';
        this.reply = { id: event.message_id, text: before + event.delta };
        return;
      }
      case 'response.reasoning_text.delta':
        this.thinking += event.delta;
        return;
      case 'response.output_item.done':
        // Also for an item that a catch-up has brought already, since its deltas were read after that.
        if (event.item.role === 'assistant') this.dropPreviews();
        if (event.item.type === 'reasoning') this.thinking = '';
        return this.add(event.item);
    }
  }

  dropPreviews(): void {
    this.reply = undefined;
    this.thinking = '';
  }
}
