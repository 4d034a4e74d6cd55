// How a transcript's text goes into the search index, and a query is put to it.
import * as z from 'zod';
import { parseJson } from '../../base/files.ts';
import { placesOf } from '../../wire/finding.ts';
import { textOf, type Item, type SearchHit } from '../../wire/items.ts';

export const ADD_WORDS = 'INSERT INTO words (rowid, text) SELECT position, ? FROM items WHERE id = ?';

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;
const AROUND_MATCH = { before: 40, after: 100 };

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** All that a page shows of an item. A call's arguments are JSON, whose escapes would stick to its words. */
export function wordsIn(item: Item): string {
  const given = parseJson(z.looseObject({}), item.arguments) ?? item.arguments;
  const parts = [textOf(item.content), item.name, ...stringsIn(given), item.output, item.input];
  return [...parts, item.title, item.message, item.summary, ...item.attachments].filter(Boolean).join('\n');
}

/** Chinese has no spaces, so each of its characters counts as a word, and a word of it is sought as a phrase. */
export const indexedFormOf = (text: string) => text.replaceAll(UNSPACED, ' $& ').replaceAll('\0', ' ');

/** Every term must be there, and may be the start of a word. Quotes keep FTS5 from reading any of it as syntax. */
export const matchOf = (terms: string[]) =>
  terms.map((term) => `"${indexedFormOf(term).replaceAll('"', '""')}"*`).join(' ');

export function excerptOf(text: string, terms: string[]): SearchHit['excerpt'] {
  const [start, end] = placesOf(terms.slice(0, 1), text).next().value ?? [0, 0];
  const from = Math.max(0, start - AROUND_MATCH.before);
  return {
    before: `${from > 0 ? '…' : ''}${text.slice(from, start)}`,
    match: text.slice(start, end),
    after: text.slice(end, end + AROUND_MATCH.after),
  };
}
