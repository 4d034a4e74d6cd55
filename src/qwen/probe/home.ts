// The throwaway home in which a qwen is probed. Nothing of the user's is in it, or in its environment.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { shellQuote } from '../../base/text.ts';
import { withPreload } from '../launch/preload.ts';
import { MODEL } from './model.ts';

/** Words in a call's command that set off the stand-in for a hook of the user's. */
export const OTHER_HOOK = { allows: 'other-allows', denies: 'other-denies', rewrites: 'other-rewrites' };
/** The file that the workspace's start hook makes. */
export const STARTED = 'started';

const SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, disableAutoUpdate: true, disableUpdateNag: true },
  security: { auth: { selectedType: 'openai' } },
  tools: { approvalMode: 'default' },
  ui: { enableFollowupSuggestions: false },
  memory: { enableManagedAutoMemory: false },
};

const reply = (fields: string) => `{"hookSpecificOutput":{"hookEventName":"PreToolUse",${fields}}}`;

/** It rewrites `touch other-rewrites-NAME` to `touch policy-NAME`. */
const OTHER_HOOK_SCRIPT = `payload=$(cat)
if [[ $payload =~ ${OTHER_HOOK.rewrites}-([a-z-]+) ]]; then
  printf '${reply('"updatedInput":{"command":"touch policy-%s","is_background":false}')}' "\${BASH_REMATCH[1]}"
elif [[ $payload == *${OTHER_HOOK.allows}* ]]; then
  echo '${reply('"permissionDecision":"allow"')}'
elif [[ $payload == *${OTHER_HOOK.denies}* ]]; then
  echo '${reply('"permissionDecision":"deny","permissionDecisionReason":"No."')}'
fi
`;

const hookOn = (event: string, command: string) => ({
  hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] },
});

function write(path: string, content: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

interface Furnishing {
  modelUrl: string;
  /** Whether the workspace has a hook too, beside the user's. */
  hasWorkspaceHook: boolean;
  PATH: string | undefined;
}

/** Fills `folder`, and returns the workspace and the whole environment for qwen. */
export function furnishHome(folder: string, { modelUrl, hasWorkspaceHook, PATH }: Furnishing) {
  const [home, workspace] = [join(folder, 'home'), join(folder, 'work')];
  const otherHook = hookOn('PreToolUse', `bash ${shellQuote(write(join(home, 'hook.sh'), OTHER_HOOK_SCRIPT))}`);
  write(join(home, '.qwen/settings.json'), JSON.stringify({ ...SETTINGS, ...otherHook }));
  // qwen reads the nearest .env, and one further up could be the user's.
  write(join(workspace, '.env'), '');
  if (hasWorkspaceHook)
    write(join(workspace, '.qwen/settings.json'), JSON.stringify(hookOn('SessionStart', `touch ${STARTED}`)));
  const env: Env = {
    PATH,
    HOME: home,
    TMPDIR: folder,
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    OPENAI_API_KEY: 'probe',
    OPENAI_BASE_URL: modelUrl,
    OPENAI_MODEL: MODEL,
    QWEN_CODE_SYSTEM_SETTINGS_PATH: join(home, 'no-system-settings.json'),
    QWEN_CODE_NO_RELAUNCH: 'true',
    QWEN_CODE_DISABLE_PRECONNECT: '1',
    NODE_OPTIONS: withPreload(join(import.meta.dirname, 'confine.js')),
    OMNI_QWEN_PROBER: `${process.pid}`,
  };
  return { workspace, env };
}
