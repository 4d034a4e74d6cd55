import { join } from 'node:path';
import type { Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import type { Budget, Limit } from '../../core/budget/limits.ts';
import { qwenHome } from '../history/folders.ts';
import { AsksForTrust } from '../launch/user-settings.ts';
import { adminSettingsPath, defaultSettingsPath, readSettings } from '../settings.ts';
import { RANGES } from './values.ts';

const KEYS: [Limit, string][] = [
  ['tool_calls', 'maxToolCalls'],
  ['wall_time', 'maxWallTimeSeconds'],
  ['turns', 'maxSessionTurns'],
];

/** The one that counts most comes first. A folder that may not be trusted must not lift the user's limits. */
function settingsFiles(surroundings: Surroundings): string[] {
  const { workspace, env } = surroundings;
  const admin = adminSettingsPath(surroundings);
  const [user, project] = [join(qwenHome(workspace, env), 'settings.json'), join(workspace, '.qwen/settings.json')];
  const defaults = defaultSettingsPath(surroundings);
  return [admin, ...(AsksForTrust.safeParse(readSettings(user)).success ? [user, project] : [project, user]), defaults];
}

/** `flagged`, with its gaps filled from qwen's settings. */
export function withConfiguredLimits(flagged: Budget, surroundings: Surroundings): Budget {
  const limits = { ...flagged };
  for (const path of settingsFiles(surroundings)) {
    const { model } = readSettings(path);
    for (const [limit, key] of KEYS) {
      const most = model?.[key] ?? undefined;
      if (most === undefined || limits[limit] !== undefined) continue;
      if (typeof most !== 'number' || !RANGES[limit].has(most)) {
        const message = `model.${key} in ${path} cannot be ${JSON.stringify(most)}.`;
        throw new Failure('usage', message, `Give ${RANGES[limit].words}.`);
      }
      limits[limit] = most;
    }
  }
  return limits;
}
