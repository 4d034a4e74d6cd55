import { dirname, join, resolve } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import type { Surroundings } from '../base/environment.ts';
import { Failure } from '../base/failure.ts';
import { readText } from '../base/files.ts';

const Settings = z.looseObject({
  hooks: z.record(z.string(), z.unknown()).optional(),
  mcpServers: z.looseObject({}).optional().catch(undefined),
  ui: z.looseObject({}).optional().catch(undefined),
  model: z.looseObject({}).optional().catch(undefined),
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

export function adminSettingsPath({ workspace, env }: Surroundings): string {
  const standard = process.platform === 'darwin' ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
  return resolve(workspace, env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(standard, 'settings.json'));
}

/** The administrator's defaults, which every other settings file outranks. */
export const defaultSettingsPath = (surroundings: Surroundings) =>
  surroundings.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH ||
  join(dirname(adminSettingsPath(surroundings)), 'system-defaults.json');
