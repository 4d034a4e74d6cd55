import { join, resolve } from 'node:path';
import { expandHome } from '../base/files.ts';
import { readLines } from '../bridge/lines.ts';
import { squeezed } from '../session/history.ts';
import { translateRecord } from './recording.ts';
import { readSettings } from './settings.ts';

const expand = (workspace: string, path: string) => resolve(workspace, expandHome(path));

export const qwenHome = (workspace: string) => expand(workspace, process.env.QWEN_HOME || '~/.qwen');

function runtimeFolder(workspace: string): string {
  const configuredIn = (folder: string) => readSettings(join(folder, 'settings.json')).advanced?.runtimeOutputDir;
  const home = qwenHome(workspace);
  const base = process.env.QWEN_RUNTIME_DIR || configuredIn(join(workspace, '.qwen')) || configuredIn(home) || home;
  return expand(workspace, base);
}

/** Where qwen records a chat of this workspace. For a chat that we ran, the hooks' own word is better. */
export function recordingPath(workspace: string, chatId: string, base = runtimeFolder(workspace)): string {
  return join(base, 'projects', workspace.replaceAll(/[^A-Za-z0-9]/g, '-'), 'chats', `${chatId}.jsonl`);
}

/** Whether the recording has all of a history's landmarks, in their order. */
export function hasLandmarks(recording: string, landmarks: string[]): boolean {
  let said = '';
  for (const { text } of readLines(recording, 0)) {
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
