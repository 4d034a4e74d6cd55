// The settings of qwen's with which our hooks would not run.
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { homeOf, type Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { qwenHome } from '../history/folders.ts';
import { adminSettingsPath, defaultSettingsPath, readSettings } from '../settings.ts';

export const AsksForTrust = z.object({ security: z.object({ folderTrust: z.object({ enabled: z.literal(true) }) }) });
const HasSandbox = z.object({ tools: z.object({ executionSandbox: z.looseObject({}) }) });

const userSettingsPath = ({ workspace, env }: Surroundings) => join(qwenHome(workspace, env), 'settings.json');

/** For a qwen that reads our hooks only in place of the user's, or in place of a trusted workspace's. */
export function hookClash(surroundings: Surroundings): string | undefined {
  const { workspace, env } = surroundings;
  const userFile = userSettingsPath(surroundings);
  const user = readSettings(userFile);
  if (!user.hooks) return undefined;
  if (AsksForTrust.safeParse(user).success) return `${userFile} has hooks and the folder is not trusted`;
  const workspaceFile = join(workspace, '.qwen/settings.json');
  const hasOwnSettings = workspace !== resolve(workspace, homeOf(env));
  return hasOwnSettings && readSettings(workspaceFile).hooks
    ? `both ${userFile} and ${workspaceFile} have hooks`
    : undefined;
}

/** Overruling the setting would run commands outside the sandbox that the user wants. A workspace cannot set it. */
export function refuseOwnSandbox(surroundings: Surroundings): void {
  const admin = adminSettingsPath(surroundings);
  const defaults = defaultSettingsPath(surroundings);
  const path = [admin, userSettingsPath(surroundings), defaults].find(
    (file) => HasSandbox.safeParse(readSettings(file), { jitless: true }).success,
  );
  if (!path) return;
  throw new Failure(
    'usage',
    `tools.executionSandbox in ${path} turns off the hooks that omni-qwen depends on.`,
    'Remove the setting, or run qwen in its sandbox with no mirror and no policy: omni-qwen plain',
  );
}
