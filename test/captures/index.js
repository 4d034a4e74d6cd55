// What qwen 0.24.4 wrote while it talked to a scripted model. Only the paths are changed.
// session/ holds one session's hook payloads, stream and two chat recordings. A file in screens/ is
// the pane's title and then its lines, some with their styles: reader/ is of --screen-reader, small/ of 40×10, and
// chinese/ has a status line of qwen's own words. main/ is of qwen's main branch,
// and older/ of the versions that it names. The other files are streams.
import { readFileSync } from 'node:fs';

export const FIRST_CHAT = '8357434b-a0ca-473f-b33c-d47036518628';
export const CLEARED_CHAT = '4a27ba3d-8bf9-4df5-8a39-f98d0e962c60';

export const capturedLines = (name) =>
  readFileSync(new URL(name, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n');
export const recordingOf = (chatId) => capturedLines(`session/chats/${chatId}.jsonl`);
export const hookPayloads = () => capturedLines('session/hooks.ndjson').map((line) => JSON.parse(line));
