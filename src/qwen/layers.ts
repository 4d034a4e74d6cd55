import { join } from 'node:path';
import * as z from 'zod';
import type { Surroundings } from '../base/environment.ts';
import { APPROVAL_MODES, type ApprovalMode } from '../core/modes.ts';
import { qwenHome } from './history/folders.ts';
import { adminSettingsPath, defaultSettingsPath, readSettings } from './settings.ts';

const OwnMode = z.object({ tools: z.object({ approvalMode: z.enum(APPROVAL_MODES) }) });
const OwnModel = z.object({ model: z.object({ name: z.string() }) });

/** Those of qwen's settings files that fit `schema`, the strongest first. A file with a mistake is left out. */
export function settingsLayers<T>(schema: z.ZodType<T>, surroundings: Surroundings): T[] {
  const { workspace, env } = surroundings;
  const user = join(qwenHome(workspace, env), 'settings.json');
  const [admin, defaults] = [adminSettingsPath(surroundings), defaultSettingsPath(surroundings)];
  return [admin, join(workspace, '.qwen/settings.json'), user, defaults].flatMap((path) => {
    try {
      return [schema.parse(readSettings(path), { jitless: true })];
    } catch {
      return [];
    }
  });
}

/** The approval mode in which qwen starts if no option names one. */
export const startingMode = (surroundings: Surroundings): ApprovalMode =>
  settingsLayers(OwnMode, surroundings)[0]?.tools.approvalMode ?? 'auto';

/** The models that the settings or the environment name for a start with no option. */
export const usualModels = (surroundings: Surroundings) => [
  settingsLayers(OwnModel, surroundings)[0]?.model.name,
  surroundings.env.OPENAI_MODEL,
];
