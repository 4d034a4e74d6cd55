import { required, Bridge } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { RemoteSession } from '../omnigent/sessions/remote.ts';
import { projectAt } from '../wire/worktree-names.ts';
import type { Env } from '../base/environment.ts';

/** How deep children may nest, and how many a session may have open. */
export const MAX_DEPTH = 2;
export const MAX_CHILDREN = 6;

/** The session whose tools these are. */
export interface ToolSession {
  ledger: Ledger;
  remote: RemoteSession;
  /** The one in which qwen works now. */
  folder: () => string;
  env: Env;
  /** Resolves once no child is being launched. */
  settled: () => Promise<unknown>;
}

export const bareId = (id: string) => id.replace(/^conv_/, '');
export const depthOf = ({ ledger }: ToolSession) => required(ledger.bridge.session).parent?.depth ?? 0;

export const isInProject = ({ ledger }: ToolSession, workspace: string | null | undefined) =>
  Boolean(workspace) && projectAt(workspace ?? '') === projectAt(required(ledger.bridge.session).workspace);

/** By this machine's own records, since any folder can be claimed on a server. */
export function isKin(session: ToolSession, named: string): boolean {
  const id = bareId(named);
  const stored = /^[0-9a-f]{32}$/.test(id) ? Bridge.list(session.env, id)[0]?.session.read() : undefined;
  return stored !== undefined && (stored.parent?.id === session.remote.id || isInProject(session, stored.workspace));
}
