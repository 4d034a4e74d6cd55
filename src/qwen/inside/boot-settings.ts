import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** What Node, the system's loader or qwen's modules read as they load, and qwen's setting for the heap limit. */
const READ_AT_BOOT = [
  '(?:NODE(?!_ENV\\b)|UV|SSL|OPENSSL|LD|DYLD|LC|ICU|CI|OTEL|QWEN(?!_MODEL\\b|\\w*_API_KEY))_\\w+',
  '(?:FORCE|NO)_COLOR|COLORTERM|TERM\\w*|FORCE_HYPERLINK|TZ|LANG|LANGUAGE|TMPDIR',
  'CI|CONTINUOUS_INTEGRATION|DEV|autoConfigureMemory',
];
/** One pattern fits a line of a .env file and a key of a settings file. */
const SETTING = new RegExp(`(?:^|[\\s"\\uFEFF])(${READ_AT_BOOT.join('|')})"?\\s*[=:]`, 'gm');

const foldersUpFrom = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

function bootSettingsIn(file = ''): string[] {
  try {
    return [...readFileSync(file, 'utf8').matchAll(SETTING)].map(([, name = '']) => name);
  } catch {
    return [];
  }
}

/**
 * Whether a file that qwen may read sets something that takes effect only in a new process.
 * It looks at more files than qwen does, so in doubt the answer is yes.
 */
export function needsFreshProcess(workspace: string, env: NodeJS.ProcessEnv): boolean {
  const home = env.HOME ?? homedir();
  const qwenHome = resolve(workspace, env.QWEN_HOME?.replace(/^~(?=\/|$)/, () => home) || join(home, '.qwen'));
  const files = [
    ...[...foldersUpFrom(workspace), home].flatMap((folder) => [join(folder, '.env'), join(folder, '.qwen/.env')]),
    ...[join(qwenHome, '.env'), join(qwenHome, 'settings.json'), join(workspace, '.qwen/settings.json')],
    ...[env.QWEN_CODE_SYSTEM_SETTINGS_PATH, env.QWEN_CODE_SYSTEM_DEFAULTS_PATH],
  ];
  // A file only fills in variables that are not set.
  return files.flatMap((file) => bootSettingsIn(file)).some((name) => !env[name]);
}
