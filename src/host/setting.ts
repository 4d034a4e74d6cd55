import type { HostRecord } from '../bridge/host-files.ts';
import { readUserConfig, type UserConfig } from '../config/user-config.ts';
import type { Environments } from './environments.ts';
import { Roots } from './roots.ts';

/** What the user allows the host. */
export interface HostSetting extends Omit<UserConfig['host'], 'roots'>, Environments {
  roots: Roots;
}

/** Read for each request, so that an edit of the configuration holds at once. */
export async function readSetting(
  { roots }: Pick<HostRecord, 'roots'>,
  environments: Environments,
): Promise<HostSetting> {
  const { env } = environments;
  const { host } = readUserConfig(env);
  return { ...host, ...environments, roots: await Roots.of(roots.length > 0 ? roots : host.roots, env) };
}
