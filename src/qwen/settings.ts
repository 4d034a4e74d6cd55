import { dirname, join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { Failure } from '../base/failure.ts';
import { readText } from '../base/files.ts';
import { shellQuote } from '../base/text.ts';
import type { PolicyMode } from '../session/gate.ts';

const REPORTING_HOOKS = ['SessionStart', 'Notification', 'Stop', 'StopFailure', 'PreCompact'];
const DECIDING_HOOKS = ['UserPromptSubmit', 'PermissionRequest', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure'];

/** qwen expands $NAME anywhere in its settings; an empty quote after the $ prevents that. */
const quote = (word: string) => shellQuote(word).replaceAll('$', () => "$''");

const Settings = z.looseObject({
  hooks: z.record(z.string(), z.unknown()).optional(),
  advanced: z.looseObject({ runtimeOutputDir: z.string().optional() }).optional(),
});

/** One of qwen's settings files, which may hold comments. A missing or empty one has no settings. */
export function readSettings(path: string): z.infer<typeof Settings> {
  const text = readText(path) ?? '';
  const errors: ParseError[] = [];
  const parsed = Settings.safeParse(parse(text, errors, { allowEmptyContent: true, allowTrailingComma: true }) ?? {});
  if (parsed.success && errors.length === 0) return parsed.data;
  const line = text.slice(0, errors[0]?.offset ?? 0).split('\n').length;
  throw new Failure('bad_file', `${path}:${line} is not valid qwen settings.`, 'Correct the file.');
}

function adminSettingsPath(): string {
  const standard = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  return process.env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(standard, 'settings.json');
}

/** Our file takes the place of the administrator's, so it holds theirs as well as our hooks. */
export function systemSettings(hook: { script: string; policy: PolicyMode; socket: string }): object {
  const admin = readSettings(adminSettingsPath());
  const hooks = { ...admin.hooks };
  for (const name of [...REPORTING_HOOKS, ...DECIDING_HOOKS]) {
    const command = `. ${[hook.script, name, hook.policy, hook.socket].map(quote).join(' ')}`;
    // No timeout is set: its unit differs between versions of qwen, and its default is 60 s in all.
    // A workspace's .env could otherwise name a file for the hook's shell to run first.
    const ours = { type: 'command', command, env: { BASH_ENV: '', SHELLOPTS: '' } };
    // Ours come first: of two decisions qwen 0.24.4 takes the later, and theirs may be a denial.
    hooks[name] = [{ hooks: [ours] }, ...(Array.isArray(hooks[name]) ? (hooks[name] as unknown[]) : [])];
  }
  return { ...admin, disableAllHooks: false, hooks };
}

/** Set even where they equal the default, because a workspace's .env can only fill in unset variables. */
export function settingsEnv(settingsFile: string): Record<string, string> {
  return {
    QWEN_CODE_SYSTEM_SETTINGS_PATH: settingsFile,
    QWEN_CODE_SYSTEM_DEFAULTS_PATH:
      process.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH || join(dirname(adminSettingsPath()), 'system-defaults.json'),
    QWEN_CODE_SAFE_MODE: '0',
    QWEN_CODE_SIMPLE: '0',
    QWEN_TUI_RENDERER: 'ink',
  };
}
