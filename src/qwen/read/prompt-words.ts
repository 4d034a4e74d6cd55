const FOLDED_PASTE = /\[Pasted Content \d+ chars\]/;
const APPENDED_FILES = /\n--- Content from referenced files ---.*/s;
/** Some builds put such a paste between tags, with its backslashes doubled, and explain that to the model. */
const TAGGED_PASTE = /<clipboard-paste>\n(.*?)\n<\/clipboard-paste>/gs;
const NOTE_ON_PASTES = /\nEach block delimited by <clipboard-paste>(?:(?!<\/clipboard-paste>\n).)*$/s;

/** Whether the composer's text is all of the prompt. In place of a long paste, it has only a label. */
export const isWhole = (typed: string | undefined): typed is string => typed !== undefined && !FOLDED_PASTE.test(typed);

/** All that qwen sends, with each paste as it was pasted. */
export const withPlainPastes = (sent: string) =>
  sent.replaceAll(TAGGED_PASTE, (_, paste: string) => paste.replaceAll(/\\(\\|\/?clipboard-paste>)/g, '$1'));

export const withoutFiles = (sent: string) => sent.replace(APPENDED_FILES, '');

/** A prompt in the user's words: as `typed` if that is whole, and otherwise as qwen `sent` it to the model. */
export const wordsOf = (typed: string | undefined, sent: string) =>
  isWhole(typed) ? typed : withPlainPastes(withoutFiles(sent).replace(NOTE_ON_PASTES, ''));
