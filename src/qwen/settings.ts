import { dirname, join } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { Failure } from '../base/failure.ts';
import { readText } from '../base/files.ts';
import { shellQuote } from '../base/text.ts';

const HOOKS = ['SessionStart', 'UserPromptSubmit', 'Notification', 'Stop', 'StopFailure'];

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
export function systemSettings(hookScript: string): object {
  const admin = readSettings(adminSettingsPath());
  // qwen expands $NAME anywhere in its settings; an empty quote after the $ prevents that.
  const script = shellQuote(hookScript).replaceAll('$', () => "$''");
  const hooks = { ...admin.hooks };
  for (const name of HOOKS) {
    const ours = {
      type: 'command',
      name: 'omni-qwen',
      command: `. ${script} ${name}`,
      timeout: 58,
      env: { BASH_ENV: '' },
    };
    hooks[name] = [...(Array.isArray(hooks[name]) ? (hooks[name] as unknown[]) : []), { hooks: [ours] }];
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
