// A login's SSH agent ends with that login. So qwen and the daemon get a link, which each new login points at its own.
// It leads from the socket folder, whose path is short enough, through the bridge dir, which no tmp cleaner empties.
import { existsSync, lstatSync, readlinkSync, realpathSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { makePrivateFolder } from '../../base/files.ts';
import type { Bridge } from '../../bridge/bridge.ts';

const LINK = 'login-agent';

const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();

function replaceLink(folder: string, target: string): void {
  const draft = join(makePrivateFolder(folder), `${LINK}.${process.pid}`);
  rmSync(draft, { force: true });
  symlinkSync(target, draft);
  renameSync(draft, join(folder, LINK));
}

/** Points the link at the agent in `env`. Without a live one there, the launch's earlier agent stays. */
export function adoptAgent(bridge: Bridge, socketDir: string, { SSH_AUTH_SOCK: agent = '' }: Env): void {
  if (!isAbsolute(agent) || !existsSync(agent)) return;
  // A command that runs within a session has that session's link, which may be this one.
  // Node's own realpath can stop halfway along links that lead to a socket.
  replaceLink(bridge.dir, basename(agent) === LINK ? realpathSync.native(agent) : agent);
  replaceLink(socketDir, join(bridge.dir, LINK));
}

/** The agent of the latest login that had one. */
export const loginAgentOf = ({ dir }: Bridge) => (isLink(join(dir, LINK)) ? readlinkSync(join(dir, LINK)) : undefined);

export const forgetAgent = (bridge: Bridge) => rmSync(join(bridge.dir, LINK), { force: true });

export function restoreAgentLink(bridge: Bridge, socketDir: string): void {
  if (isLink(join(bridge.dir, LINK)) && !isLink(join(socketDir, LINK))) replaceLink(socketDir, join(bridge.dir, LINK));
}

/** Nothing until some login has had an agent, because scripts take the variable to mean that there is one. */
export function agentVariables(socketDir: string): Env {
  const link = join(socketDir, LINK);
  return isLink(link) ? { SSH_AUTH_SOCK: link } : {};
}
