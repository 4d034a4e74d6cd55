import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { readLines } from '../../bridge/lines.ts';
import { squeezed } from '../../core/history.ts';
import { translateRecord } from '../read/recording.ts';
import { runtimeFolder } from './folders.ts';

/** Where qwen records a chat of this workspace. For a chat that we ran, the hooks' own word is better. */
export function recordingPath(
  workspace: string,
  chatId: string,
  env: Env,
  base = runtimeFolder(workspace, env),
): string {
  return join(base, 'projects', workspace.replaceAll(/[^A-Za-z0-9]/g, '-'), 'chats', `${chatId}.jsonl`);
}

/** Whether the recording has all of a history's landmarks, in their order, ahead of the offset `last`. */
export function hasLandmarks(recording: string, landmarks: string[], last = Infinity): boolean {
  let said = '';
  for (const { text, end } of readLines(recording, 0)) {
    if (end > last) break;
    const seen = translateRecord(text)?.seen;
    for (const part of seen?.kind === 'reply' ? seen.parts : []) {
      if (part.kind === 'call') said += part.call_id;
      else if (part.kind === 'text') said += squeezed(part.text);
    }
  }
  let from = 0;
  return landmarks.every((landmark) => {
    const at = said.indexOf(landmark, from);
    from = at + landmark.length;
    return at >= 0;
  });
}
