import { asFailure } from '../base/failure.ts';
import { Bridge } from '../bridge/bridge.ts';
import type { HostFiles } from '../bridge/host-files.ts';
import type { Client } from '../omnigent/http/client.ts';
import { HostRequest, replyKindOf, type HostReply, type HostRequestOf, type Worktree } from '../wire/host-frames.ts';
import { createFolder, listFolder, statPath } from './folders.ts';
import type { HostedRunners } from './runners.ts';
import type { HostSetting } from './setting.ts';

interface Parts {
  runners: HostedRunners;
  files: HostFiles;
  client: Client;
  setting(): Promise<HostSetting>;
}

export function wordsOf(error: unknown): string {
  const { message, hint } = asFailure(error);
  return `${message} ${hint}`.trim();
}

async function worktrees({ roots, env }: HostSetting) {
  return new (await import('./worktrees.ts')).Worktrees(roots, env);
}

/** A new worktree runs the user's checkout hooks and filters, which need the user's own variables. */
const asUser = async (setting: HostSetting) => ({
  ...setting,
  env: await (await import('./environments.ts')).forNewSession(setting),
});

async function slashWords({ path, session_id }: HostRequestOf<'skills'>, { roots, env }: HostSetting) {
  const [own] = session_id ? Bridge.list(env, session_id) : [];
  const workspace = own?.session.read()?.workspace ?? (await roots.require(path));
  return (await import('./slash-words.ts')).slashWordsIn({ workspace, env });
}

/** What an idle host does not need is loaded when it is first asked for. */
async function perform(request: HostRequest, parts: Parts): Promise<object> {
  // These come first and wait for nothing, so that they are taken in the order in which they came.
  if (request.kind === 'host.launch_runner') return parts.runners.launch(request);
  if (request.kind === 'host.runner_status') return parts.runners.status(request);
  if (request.kind === 'host.stop_runner') return parts.runners.stop(request);
  const setting = await parts.setting();
  const users = async ({ path, branch }: Worktree) =>
    (await import('../lifecycle/worktree-users.ts')).usersOf(path, branch, parts.client, setting.env);
  switch (request.kind) {
    case 'host.stat':
      return statPath(request, setting.roots.and(parts.files.claimedFolders()));
    case 'host.list_dir':
      return listFolder(request, setting.roots);
    case 'host.create_dir':
      return createFolder(request, setting.roots);
    case 'host.list_worktrees':
      return (await worktrees(setting)).list(request);
    case 'host.create_worktree':
      return (await worktrees(await asUser(setting))).create(request);
    case 'host.remove_worktree':
      return (await worktrees(setting)).remove(request, users);
    case 'host.inspect_worktree':
      return (await worktrees(setting)).inspect(request, users);
    case 'host.work':
      return (await import('./work/actions.ts')).answerWork(request, setting);
    case 'host.delete_session':
      await parts.runners.launched(request.session_id);
      return (await import('./upkeep.ts')).deleteSession(request, setting);
    case 'host.rename_session':
      return (await import('./upkeep.ts')).renameSession(request, setting);
    case 'host.skills':
      return {
        ...(await slashWords(request, setting)),
        session_id: request.session_id,
        agent_id: request.agent_id,
      };
    case 'host.modes':
      return { approval_modes: (await import('./launch-args.ts')).modesOf(setting) };
    case 'host.fs_request':
      return (await import('./stopped-files.ts')).answerFileRequest(request, setting);
  }
}

/** Never rejects: a failure is the reply. */
export async function answerRequest(frame: { kind: string; request_id: string }, parts: Parts): Promise<HostReply> {
  const head = { kind: replyKindOf(frame.kind), request_id: frame.request_id };
  const request = HostRequest.safeParse(frame).data;
  if (!request) return { ...head, status: 'failed', error: "omni-qwen's host does not do this." };
  try {
    return { ...head, status: 'ok', ...(await perform(request, parts)) };
  } catch (error) {
    // Omnigent shows a refused launch's words only under this code.
    const error_code = request.kind === 'host.launch_runner' ? 'harness_not_configured' : undefined;
    // It drops a reply to `stat` that lacks `exists`, also a failed one.
    return { ...head, status: 'failed', error: wordsOf(error), error_code, exists: false };
  }
}
