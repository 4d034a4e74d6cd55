import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Surroundings } from '../../base/environment.ts';
import { readText } from '../../base/files.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { qwenHome } from '../history/folders.ts';
import { adminSettingsPath } from '../settings.ts';

/** Sought in the text, so that a file counts also while it is being edited or has a mistake. */
const DECLARES_CALL_HOOK = /"PreToolUse"\s*:\s*\[\s*[^\s\]]/;

function filesWithHooks(surroundings: Surroundings): string[] {
  const home = qwenHome(surroundings.workspace, surroundings.env);
  const extensions = join(home, 'extensions');
  return [
    adminSettingsPath(surroundings),
    join(home, 'settings.json'),
    join(surroundings.workspace, '.qwen/settings.json'),
    ...(existsSync(extensions) ? readdirSync(extensions) : []).flatMap((name) =>
      ['qwen-extension.json', 'hooks/hooks.json'].map((file) => join(extensions, name, file)),
    ),
  ];
}

/**
 * Whether our hook may have qwen put a policy's question. Where the later decision counts, that "ask" replaces
 * another hook's denial, and no hook runs again after the yes. Beside other hooks, ours then waits for the answer.
 */
export function mayHookAsk({ canAsk, hookMerge }: Dialect, surroundings: Surroundings): boolean {
  const isAlone = () => !filesWithHooks(surroundings).some((path) => DECLARES_CALL_HOOK.test(readText(path) ?? ''));
  return canAsk && (hookMerge === 'strictest' || isAlone());
}
