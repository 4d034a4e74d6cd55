import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readSettings } from './settings.ts';

/** Where qwen records a chat of this workspace. For a chat that we ran, the hooks' own word is better. */
export function recordingPath(workspace: string, chatId: string): string {
  const expand = (path: string) =>
    resolve(
      workspace,
      path.replace(/^~(?=$|\/)/, () => homedir()),
    );
  const configuredIn = (folder: string) => readSettings(join(folder, 'settings.json')).advanced?.runtimeOutputDir;
  const home = expand(process.env.QWEN_HOME || '~/.qwen');
  const base = process.env.QWEN_RUNTIME_DIR || configuredIn(join(workspace, '.qwen')) || configuredIn(home) || home;
  return join(expand(base), 'projects', workspace.replaceAll(/[^A-Za-z0-9]/g, '-'), 'chats', `${chatId}.jsonl`);
}
