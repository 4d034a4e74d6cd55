import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { expandHome, homeOf, type Env } from '../../base/environment.ts';
import { readText } from '../../base/files.ts';
import { adminSettingsPath, defaultSettingsPath, readSettings } from '../settings.ts';

const VARIABLE = /\$(?:(\w+)|\{([^}]+)\})/g;

const expand = (workspace: string, path: string, env: Env) => resolve(workspace, expandHome(path, env));
const homeIn = (workspace: string, env: Env) => expand(workspace, env.QWEN_HOME || '~/.qwen', env);

/** The environment, with its gaps filled from the user's .env files. A project's cannot move qwen's folders. */
export function withUserVariables(workspace: string, env: Env): Env {
  const fill = (known: Env, folder: string): Env => ({
    ...parseEnv(readText(join(folder, '.env')) ?? ''),
    ...Object.fromEntries(Object.entries(known).filter(([, value]) => value)),
  });
  const first = fill(env, homeIn(workspace, env));
  const found = env.QWEN_HOME ? first : fill(first, homeOf(env));
  return fill(fill(found, homeIn(workspace, found)), homeOf(env));
}

export const qwenHome = (workspace: string, env: Env) => homeIn(workspace, withUserVariables(workspace, env));

/** The folder under which qwen 0.24.4 keeps its recordings. */
export function runtimeFolder(workspace: string, given: Env): string {
  const env = withUserVariables(workspace, given);
  const home = homeIn(workspace, env);
  if (env.QWEN_RUNTIME_DIR) return expand(workspace, env.QWEN_RUNTIME_DIR, env);
  const admin = adminSettingsPath({ workspace, env: given });
  const defaults = defaultSettingsPath({ workspace, env: given });
  const configured = [admin, join(workspace, '.qwen/settings.json'), join(home, 'settings.json'), defaults]
    .map((path) => readSettings(path).advanced?.runtimeOutputDir)
    .find((folder) => folder !== undefined);
  const valueOf = (written: string, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? written;
  return configured ? expand(workspace, configured.replaceAll(VARIABLE, valueOf), env) : home;
}
