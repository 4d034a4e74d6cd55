import { isAbsolute, join, relative } from 'node:path';
import * as z from 'zod';
import { Bridge } from '../bridge/bridge.ts';
import { workOf } from '../lifecycle/review/diff.ts';
import { answerFiles } from '../panels/files/routes.ts';
import type { HostRequestOf } from '../wire/host-frames.ts';
import { ErrorBody, SessionId } from '../wire/api.ts';
import type { HostSetting } from './setting.ts';
import { loadState } from '../bridge/ledger.ts';
import { folderInUse, repositoryOf } from '../qwen/worktrees.ts';

const PARTS: Record<string, string> = {
  list_or_read: 'filesystem',
  save: 'filesystem',
  changes: 'changes',
  diff: 'diff',
  search: 'search',
};
const Params = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).nullish().catch(undefined));

const refused = (error_status: number, error_code: string, error: string) => ({
  status: 'error',
  error_status,
  error_code,
  error,
});

/** Serves a stopped session's files as its daemon would. Only the session's own folder is served, whatever is named. */
export async function answerFileRequest(request: HostRequestOf<'fs_request'>, { roots, env }: HostSetting) {
  const id = SessionId.safeParse(request.session_id).data;
  const [bridge] = id ? Bridge.list(env, id) : [];
  const stored = bridge?.session.read()?.workspace;
  const part = Object.hasOwn(PARTS, request.op) && PARTS[request.op];
  if (!bridge || !stored || !part) return refused(404, 'not_found', 'omni-qwen does not serve this.');

  const workspace = folderInUse(loadState(bridge).state, stored);
  const { path, body: sent, ...options } = Params.parse(request.params ?? {});
  const named = String(path ?? '');
  const inside = isAbsolute(named)
    ? named
    : join(
        relative(
          [repositoryOf(stored), workspace].includes(request.workspace) ? request.workspace : stored,
          await roots.locate(request.workspace),
        ),
        named,
      );
  const given = Object.entries(options).flatMap(([name, value]) =>
    value == null ? [] : [[name, String(value)] as [string, string]],
  );
  const session = {
    workspace,
    shownDir: bridge.shownDir,
    work: workOf(bridge, env),
    notify() {},
  };
  const route = `/resources/environments/default/${part}/${inside === '.' ? '' : inside}`;
  const query = new URLSearchParams(given.filter(([name]) => name !== 'download'));
  const method = request.op === 'save' ? 'PUT' : 'GET';
  const { status, body } = await answerFiles(session, { method, route, query, body: String(sent ?? '') });
  return status < 300 ? { payload: body } : refused(status, 'refused', ErrorBody.safeParse(body).data ?? '');
}
