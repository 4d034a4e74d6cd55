import { basename } from 'node:path';
import { excerpt } from '../../base/text.ts';
import type { EventOf } from '../../core/events.ts';
import { attachedNameOf } from '../../core/mentions.ts';

const HEADING = /^\nContent from (.+):\n$/;

/** What qwen 0.24.4 gives the model in place of a file, and the cause and the way out for the person who sent it. */
const STAND_INS: [RegExp, string][] = [
  [
    /^\[Unsupported (\w+) file: ".*/s,
    'This model takes no $1 input. Choose one that does with /model, and send it again.',
  ],
  [/^\[Cannot extract text from PDF: ".*?"\. (.*)\]$/s, '$1'],
  [
    /^PDF (".*" (has|appears)|text extracted from|file is too large).*/s,
    'It is too long to send whole. The model was told to read it by pages with a tool.',
  ],
  [/^Cannot display content of (binary file|SVG file larger than 1MB): .*/s, 'qwen reads no $1.'],
  [/^(?:Error (?:reading|parsing notebook)|Failed to read) .*?: (.*)$/, '$1'],
  [/^Image .* so its data was omitted from the .*/s, 'qwen cannot decode it. Send it as PNG or JPEG.'],
  [/^((?:File|Image file) (?:size )?exceeds the \d+ ?MB .*|PDF processing is unavailable .*)$/, '$1'],
];

/**
 * The notice of the files that a prompt's recorded `parts` name and do not hold. qwen tells at most the terminal.
 * One names them all, as Omnigent's page folds a notice into the one before it.
 */
export function unreadFiles(parts: { text?: string }[]): EventOf<'notice'>[] {
  const files = parts.flatMap(({ text: heading = '' }, index) => {
    const path = HEADING.exec(heading)?.[1];
    const content = parts[index + 1]?.text ?? '';
    const standIn = path && STAND_INS.find(([pattern]) => pattern.test(content));
    return standIn ? { name: attachedNameOf(path) ?? basename(path), cause: content.replace(...standIn) } : [];
  });
  const title = excerpt(`The model did not get ${files.map(({ name }) => name).join(', ')}`, 200);
  const text = files.map(({ name, cause }) => `${name}: ${excerpt(cause, 400)}`).join('\n');
  return files.length > 0 ? [{ type: 'notice', code: 'file_unread', title, text }] : [];
}
