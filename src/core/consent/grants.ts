// A grant is a person's consent, given ahead. It never stands in for a policy's verdict or answers its question.
import type { SessionState } from '../state.ts';
import type { Cover, Grant } from '../values.ts';

const keyOf = (cover: Cover) => JSON.stringify(cover, ['kind', 'tool', 'command', 'folder']);

export function grantFor({ grants }: SessionState, cover: Cover | undefined): Grant | undefined {
  return cover && grants.find(({ covers }) => keyOf(covers) === keyOf(cover));
}

/** Follows "Always allow". */
export function wordsFor(cover: Cover): string {
  if (cover.kind === 'command') return `the command \`${cover.command}\`, word for word, in ${cover.folder}`;
  return cover.kind === 'edits' ? `all edits of files inside ${cover.folder}` : `every call of ${cover.tool}`;
}

/** The same for a card, which shows the command already. */
export const wordsOnCard = (cover: Cover) =>
  cover.kind === 'command' ? `this command, word for word, in ${cover.folder}` : wordsFor(cover);

export const listGrants = ({ grants }: SessionState) =>
  grants.map((grant) => ({ ...grant, description: wordsFor(grant.covers) }));
