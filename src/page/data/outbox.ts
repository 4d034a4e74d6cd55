// What the reader has sent and the server has not confirmed. Each entry has an id by which the server knows a repeat.
import * as z from 'zod/mini';
import type { Snapshot } from '../../wire/api.ts';
import { Verdict } from '../../wire/cards.ts';
import { textOf } from '../../wire/items.ts';
import { draftOf, giveBack, StartForm, Written } from './drafts.ts';
import { kept, keptKeys, tidy } from './kept.ts';

const Common = z.object({
  /** A message's `pending_id`, a card's id, or that of the session to start. */
  id: z.string(),
  sessionId: z.string(),
  /** When the reader asked for it, which is also its place in the order. */
  at: z.number(),
  /** From the first try on, the server may have it. */
  hasLeft: z.optional(z.boolean()),
  /** Why the last try failed. */
  trouble: z.optional(z.string()),
  /** Only the reader can have it tried again. */
  isStalled: z.optional(z.boolean()),
});
const Entry = z.discriminatedUnion('kind', [
  z.extend(Common, { kind: z.literal('message'), ...Written.shape, delivery: z.enum(['queue', 'now']) }),
  /** The server has it. Its files stay here while it waits, for the reader who takes it back. */
  z.extend(Common, { kind: z.literal('sent'), ...Written.shape }),
  z.extend(Common, {
    kind: z.literal('recall'),
    ...Written.shape,
    isToEdit: z.boolean(),
    /** The names of its files that another browser has. */
    missing: z.array(z.string()),
  }),
  z.extend(Common, { kind: z.literal('answer'), verdict: Verdict }),
  z.extend(Common, { kind: z.literal('start'), form: StartForm }),
]);
export type Entry = z.infer<typeof Entry>;
export type EntryOf<Kind> = Extract<Entry, { kind: Kind }>;
export type Waiting = Snapshot['pending_inputs'][number];

const KEY = 'outbox ';
/** The server's `pending_id` is the sender's `stable_id` after this. */
export const PENDING = 'pending_';

// Each entry is kept apart, so that two tabs do not write over each other's.
const slotOf = (id: string) => kept<Entry | undefined>(KEY + id, Entry, undefined);
export const entryOf = (id: string) => slotOf(id).get();
export const put = (entry: Entry) => slotOf(entry.id).set(entry);

export function remove(id: string): void {
  slotOf(id).set(undefined);
  void tidy();
}

/** The oldest first. */
export const entries = () =>
  keptKeys(KEY)
    .flatMap((key) => entryOf(key.slice(KEY.length)) ?? [])
    .sort((a, b) => a.at - b.at);

const newId = () => crypto.randomUUID().replaceAll('-', '');
const nextTime = () => Math.max(Date.now(), (entries().at(-1)?.at ?? 0) + 1);

const send = (sessionId: string, { text, files }: Written, delivery: 'queue' | 'now') =>
  put({ kind: 'message', id: PENDING + newId(), sessionId, at: nextTime(), text, files, delivery });

export const sendText = (sessionId: string, text: string) => send(sessionId, { text, files: [] }, 'queue');

export function sendDraft(sessionId: string, delivery: 'queue' | 'now'): void {
  send(sessionId, draftOf(sessionId).get(), delivery);
  draftOf(sessionId).set(undefined);
}

export const answer = (sessionId: string, cardId: string, verdict: Verdict) =>
  put({ kind: 'answer', id: cardId, sessionId, at: nextTime(), verdict });

export function start(form: StartForm): void {
  const id = newId();
  put({ kind: 'start', id, sessionId: id, at: nextTime(), form });
}

export const filenamesOf = ({ content }: Waiting) => content.flatMap(({ filename }) => filename || []);

/** Takes a waiting message back. Its words reach the composer only once it is certain that qwen will not get them. */
export function recall(sessionId: string, input: Waiting, isToEdit: boolean): void {
  const { pending_id: id, content } = input;
  const own = entryOf(id);
  if (own?.kind === 'recall') return;
  const { text, files } = own && 'files' in own ? own : { text: textOf(content), files: [] };
  if (own?.kind === 'message' && !own.hasLeft) {
    remove(id);
    if (isToEdit) giveBack(sessionId, own);
  } else {
    const missing = own ? [] : filenamesOf(input);
    put({ kind: 'recall', id, sessionId, at: nextTime(), text, files, isToEdit, missing });
  }
}

/** For a session that the reader has deleted. */
export function forgetSession(id: string): void {
  for (const entry of entries()) if (entry.sessionId === id) remove(entry.id);
  for (const kind of ['draft', 'review', 'edit'])
    for (const key of keptKeys(`${kind} ${id}`)) kept(key, z.unknown(), undefined).set(undefined);
  void tidy();
}

/** The session, with the messages that are still on their way after those that the server lists. */
export function withOutbox(session: Snapshot): Snapshot {
  const isListed = (id: string) => session.pending_inputs.some(({ pending_id }) => pending_id === id);
  const coming = entries().flatMap((entry): Waiting[] => {
    if (entry.sessionId !== session.id || isListed(entry.id)) return [];
    if (entry.kind !== 'message' && entry.kind !== 'recall') return [];
    const content = [
      { type: 'input_text', text: entry.text, filename: '' },
      ...entry.files.map(({ name }) => ({ type: 'input_file', text: '', filename: name })),
    ];
    return [{ pending_id: entry.id, content, origin: 'web', delivery: '' }];
  });
  return { ...session, pending_inputs: [...session.pending_inputs, ...coming] };
}
