import { join } from 'node:path';
import type { Env } from '../base/environment.ts';
import { Failure } from '../base/failure.ts';
import { findProgram } from '../base/process/programs.ts';
import { joinPaths, loginEnvironment } from '../base/process/shared-environment.ts';
import type { Profile } from '../lifecycle/profile.ts';
import { withProvider } from '../qwen/launch/provider.ts';

/** The environments that a host can start a session with. */
export interface Environments {
  /** The host's own, which says where the user's files are. */
  env: Env;
  /** The user started the host from a shell, whose variables are meant for new sessions. */
  isGiven: boolean;
  /** By session id, as their daemons have told. */
  entrusted: Map<string, Env>;
}

export const forNewSession = async ({ env, isGiven }: Environments) => (isGiven ? env : loginEnvironment(env));

/** A version manager may have removed a folder of PATH since. */
async function withPrograms(own: Env, hosts: Env): Promise<Env> {
  if (findProgram('node', own) && (own.OMNIGENT_QWEN_PATH || findProgram('qwen', own))) return own;
  return { ...own, PATH: joinPaths(own.PATH, (await loginEnvironment(hosts)).PATH) };
}

/**
 * The environment for a session that starts from this profile, and whether that has lost its shell's variables.
 * Rejects if its provider depends on values that nobody has any more.
 */
export async function forProfile(profile: Profile, environments: Environments): Promise<{ env: Env; isLost: boolean }> {
  const { id, workspace, qwen_args, env_source, provider } = profile;
  const own = environments.entrusted.get(id);
  if (own) return { env: await withPrograms(own, environments.env), isLost: false };
  const isLost = env_source === 'shell';
  const base = isLost ? await loginEnvironment(environments.env) : await forNewSession(environments);
  if (!provider) return { env: base, isLost };
  const others = [environments.env, ...environments.entrusted.values()];
  const { env, missing } = withProvider(provider, qwen_args, { workspace, env: base }, others);
  if (missing.length === 0) return { env, isLost };
  throw new Failure(
    'cannot_resume',
    `This session's provider came from ${missing.join(', ')} in a shell that is gone, and omni-qwen stores no secrets.`,
    `Resume it from a shell that has them, or put the same values in ${join(workspace, '.qwen/.env')} and send the message again.`,
  );
}
