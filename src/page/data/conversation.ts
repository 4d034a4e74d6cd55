import type { Snapshot } from '../../wire/api.ts';
import type { Item } from '../../wire/items.ts';
import type { LiveEvent } from '../../wire/live.ts';

const SHOWN_TYPES = [
  'message',
  'reasoning',
  'function_call',
  'function_call_output',
  'error',
  'slash_command',
  'terminal_command',
  'compaction',
];

/** The id of the fold of thinking that is still being written. */
export const LIVE_THINKING = 'thinking';

/** One entry of the transcript. A tool call and its result share a row. */
export interface Row {
  item: Item;
  result?: Item;
}

/** What the page knows of one session. It has the newest items, and earlier ones once they are asked for. */
export class Conversation {
  rows: Row[] = [];
  session: Snapshot | undefined;
  link: 'connecting' | 'live' | 'cut' | 'gone' = 'connecting';
  /** Undefined until the newest items are here. */
  hasEarlier: boolean | undefined;
  /** The reply and the thinking that are still being written. */
  reply: { id: string; text: string } | undefined;
  thinking = '';
  /** The folds that the reader has opened or closed. */
  readonly folds = new Map<string, boolean>();
  /** It grows when the reader sends a message, which brings the end into view. */
  sentCount = 0;
  /** It grows when this page has changed the session's files, which no item may announce. */
  writeCount = 0;
  /** The waiting messages that its items have echoed or withdrawn. */
  readonly settledInputs = new Set<string>();
  private items = new Map<string, Item>();
  private readonly openCalls = new Map<string, Row>();
  private newest: Item | undefined;

  constructor(readonly id: string) {}

  get firstId(): string | undefined {
    return this.rows[0]?.item.id;
  }

  get lastId(): string | undefined {
    return this.newest?.id;
  }

  indexOf(itemId: string): number {
    return this.rows.findIndex(({ item, result }) => item.id === itemId || result?.id === itemId);
  }

  add(item: Item): void {
    if (this.items.has(item.id)) return;
    this.items.set(item.id, (this.newest = item));
    if (item.input_id) this.settledInputs.add(item.input_id);
    const call = item.type === 'function_call_output' && this.openCalls.get(item.call_id);
    if (call) {
      call.result = item;
      this.openCalls.delete(item.call_id);
    } else if (SHOWN_TYPES.includes(item.type)) {
      const row = { item };
      this.rows.push(row);
      if (item.type === 'function_call') this.openCalls.set(item.call_id, row);
    }
  }

  /** The rows are made anew, since a call among these items may have its result among the known ones. */
  addEarlier(newestFirst: Item[], hasEarlier: boolean): void {
    const known = this.items;
    [this.items, this.rows, this.hasEarlier] = [new Map<string, Item>(), [], hasEarlier];
    this.openCalls.clear();
    for (const item of [...newestFirst.filter(({ id }) => !known.has(id)).reverse(), ...known.values()]) this.add(item);
  }

  apply(event: LiveEvent): void {
    switch (event.type) {
      case 'session.updated':
        this.session = event.session;
        if (event.session.status !== 'running') this.dropPreviews();
        return;
      case 'session.deleted':
        this.link = 'gone';
        return;
      case 'response.output_text.delta': {
        const before = !event.is_first && this.reply?.id === event.message_id ? this.reply.text : '';
        this.reply = { id: event.message_id, text: before + event.delta };
        return;
      }
      case 'response.reasoning_text.delta':
        this.thinking += event.delta;
        return;
      case 'response.output_item.done':
        // Also for an item that a catch-up has brought already, since its deltas were read after that.
        if (event.item.role === 'assistant') this.dropPreviews();
        if (event.item.type === 'reasoning') this.settleThinking(event.item.id);
        return this.add(event.item);
    }
  }

  dropPreviews(): void {
    this.reply = undefined;
    this.thinking = '';
  }

  private settleThinking(itemId: string): void {
    this.thinking = '';
    if (this.folds.get(LIVE_THINKING)) this.folds.set(itemId, true);
    this.folds.delete(LIVE_THINKING);
  }
}
