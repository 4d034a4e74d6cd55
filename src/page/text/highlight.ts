import highlighter from 'highlight.js/lib/common';
import type { Highlight } from './markdown/html.ts';

/** Longer code would hold up the page. */
const MAX_CHARS = 100_000;

export const highlight: Highlight = (code, language) =>
  code.length <= MAX_CHARS && highlighter.getLanguage(language)
    ? highlighter.highlight(code, { language, ignoreIllegals: true }).value
    : '';
