// The built-in server's own requests, for sessions whose daemon may be gone.
import { Bridge } from '../bridge/bridge.ts';
import { deleteHere } from '../lifecycle/end/remove.ts';
import { keepProfile, storedProfile } from '../lifecycle/profile.ts';
import type { HostRequestOf } from '../wire/host-frames.ts';
import type { HostSetting } from './setting.ts';

/** A fork that has not run yet still starts from the profile of the session that is deleted. */
export async function deleteSession(
  { session_id: id, fork_ids }: HostRequestOf<'delete_session'>,
  setting: HostSetting,
) {
  const { env, entrusted } = setting;
  const heirs = fork_ids.filter((forkId) => !storedProfile(forkId, env));
  const profile = heirs.length > 0 && storedProfile(id, env);
  if (profile) for (const forkId of heirs) keepProfile(profile, forkId, env);
  await deleteHere(Bridge.of(id, env), { workspace: '/', env });
  if (!profile) entrusted.delete(id);
  return {};
}

export function renameSession({ session_id, title }: HostRequestOf<'rename_session'>, { env }: HostSetting) {
  Bridge.list(env, session_id)[0]?.rename(title);
  return {};
}
