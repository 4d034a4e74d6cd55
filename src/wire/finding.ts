// Where the words of a search stand in a text, for the server's excerpts and the page's marks alike.

/** Scripts whose words have spaces between them. A term matches only at the start of such a word. */
const SPACED = String.raw`[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\d]`;
const STARTS_SPACED = new RegExp(`^${SPACED}`, 'u');

/** It has the same length, so a place in one is a place in the other. */
const withoutAccents = (text: string) =>
  text.replaceAll(/[\u00c0-\u024f\u1e00-\u1eff]/g, (letter) => letter.normalize('NFD').charAt(0));

export const termsOf = (query: string) => query.split(/\s+/).filter((term) => /[\p{L}\p{N}]/u.test(term));

/** Whether the text has every term somewhere, whatever its case and accents. */
export function hasAll(text: string, terms: string[]): boolean {
  const plain = (words: string) => withoutAccents(words.normalize()).toLowerCase();
  return terms.every((term) => plain(text).includes(plain(term)));
}

/** As to the index, all signs between a term's words are the same. */
function patternOf(term: string): string {
  const words = withoutAccents(term.normalize()).match(/[\p{L}\p{N}]+/gu) ?? [];
  const letters = words.map((word) => word.replaceAll(/./gu, String.raw`$&\p{M}*`)).join(String.raw`[^\p{L}\p{N}]*`);
  return STARTS_SPACED.test(words[0] ?? '') ? `(?<!${SPACED})${letters}` : letters;
}

/** The start and the end of each match of any of the terms, in order. */
export function* placesOf(terms: string[], text: string): Generator<[start: number, end: number], undefined> {
  if (terms.length === 0) return;
  for (const { index, 0: match } of withoutAccents(text).matchAll(new RegExp(terms.map(patternOf).join('|'), 'giu')))
    yield [index, index + match.length];
}
