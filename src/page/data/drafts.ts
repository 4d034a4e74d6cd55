// What the reader has typed or picked, and not sent. A `refusal` says why it came back, until it is changed.
import * as z from 'zod/mini';
import { kept, KeptFile, keptKeys } from './kept.ts';

const refusal = z.optional(z.string());

export const Written = z.object({ text: z.string(), files: z.array(KeptFile) });
export type Written = z.infer<typeof Written>;

export const draftOf = (sessionId: string) =>
  kept(`draft ${sessionId}`, z.extend(Written, { refusal }), { text: '', files: [] });

const joined = (...texts: string[]) => texts.filter(Boolean).join('\n\n');

/** Puts a message back ahead of what has been typed since. */
export function giveBack(sessionId: string, { text, files }: Written, why?: string): void {
  const draft = draftOf(sessionId);
  const since = draft.get();
  draft.set({ text: joined(text, since.text), files: [...files, ...since.files], refusal: why ?? since.refusal });
}

/** What a form shows for one question. Where one answer is wanted, only one of the two is ever filled. */
export const Filled = z.object({ chosen: z.array(z.string()), typed: z.string() });
export type Filled = z.infer<typeof Filled>;

export const cardDraftOf = (cardId: string) =>
  kept(`card ${cardId}`, z.object({ reason: z.string(), filled: z.array(Filled) }), { reason: '', filled: [] });

/** An empty `branch`, `mode` or `model` stands for none. */
export const StartForm = z.object({
  folder: z.optional(z.string()),
  branch: z.string(),
  mode: z.string(),
  model: z.string(),
  message: z.string(),
  refusal,
});
export type StartForm = z.infer<typeof StartForm>;

export const startDraft = kept('new session', StartForm, { branch: '', mode: '', model: '', message: '' });

/** For a message whose session is gone. */
export function giveToNewSession(text: string): void {
  const form = startDraft.get();
  startDraft.set({ ...form, message: joined(text, form.message) });
}

/** A file's text in the editor. `version` is that of the file from which it began. */
const Edit = z.optional(z.object({ text: z.string(), version: z.string(), isChanged: z.boolean() }));

export const editOf = (sessionId: string, path: string) => kept(`edit ${sessionId} ${path}`, Edit, undefined);

export const unsavedPaths = (sessionId: string) =>
  keptKeys(`edit ${sessionId} `)
    .map((key) => key.slice(`edit ${sessionId} `.length))
    .filter((path) => editOf(sessionId, path).get()?.isChanged);
