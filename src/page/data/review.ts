// What the browser keeps of a review: the comments that are not sent yet, and the files that were viewed.
import * as z from 'zod/mini';
import type { FileChange } from '../../wire/review.ts';
import { kept } from './kept.ts';

const MOST_VIEWED = 5000;
const ID_CHARS = 12;

const Comment = z.object({
  path: z.string(),
  /** git's id of the content in which `line` is counted. */
  version: z.string(),
  line: z.number(),
  isRemoved: z.boolean(),
  quote: z.string(),
  text: z.string(),
  isOpen: z.boolean(),
});
export type Comment = z.infer<typeof Comment>;
export type Anchor = Omit<Comment, 'text' | 'isOpen'>;

export const keyOfAnchor = ({ path, version, line }: Anchor) => `${line} ${version} ${path}`;
export const isWritten = ({ text }: Comment) => text.trim() !== '';

export const commentsOf = (sessionId: string) => kept(`review ${sessionId} comments`, z.array(Comment), []);
export const summaryOf = (sessionId: string) => kept(`review ${sessionId} summary`, z.string(), '');

/** A line has one comment. One with no words lasts until it is closed or another is touched. */
export function changeComment(sessionId: string, anchor: Anchor, change: Partial<Comment>): void {
  const all = commentsOf(sessionId).get();
  const old = all.find((other) => keyOfAnchor(other) === keyOfAnchor(anchor));
  const comment = { text: '', isOpen: true, ...anchor, ...old, ...change };
  const others = all.filter((other) => other !== old && isWritten(other));
  const changed = comment.isOpen || isWritten(comment) ? [...others, comment] : others;
  commentsOf(sessionId).set(changed.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line));
}

/** It is another one as soon as the file's content or mode changes, on either side. */
export const markOf = ({ path, before, after }: FileChange) =>
  [path, ...[before, after].map((side) => side && side.mode + side.id.slice(0, ID_CHARS))].join(' ');

export const viewedOf = (sessionId: string) => kept(`review ${sessionId} viewed`, z.array(z.string()), []);

export function setViewed(sessionId: string, mark: string, isViewed: boolean): void {
  const viewed = viewedOf(sessionId);
  const others = viewed.get().filter((other) => other !== mark);
  viewed.set(isViewed ? [...others, mark].slice(-MOST_VIEWED) : others);
}

export const prefersOneColumn = kept('one column', z.boolean(), false);
