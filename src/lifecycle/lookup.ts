import { basename } from 'node:path';
import { Failure } from '../base/failure.ts';
import { Bridge } from '../bridge/bridge.ts';
import type { Caller } from './caller.ts';
import { eraseStoredSecrets } from './stored-secrets.ts';

export interface Reference {
  /** A whole id or the start of one. */
  id: string;
  /** Known when the reference was the session's link. */
  server?: string;
}

export function noSuchSession(reference: string, where = 'on this machine'): Failure {
  const hint = "List them with `omni-qwen ls`, or pick from the server's too with `omni-qwen --resume`.";
  return new Failure('no_session', `There is no session "${reference}" ${where}.`, hint);
}

/** Reads a full id, a prefix, `conv_<id>` or a session's link. */
export function parseReference(text: string): Reference | undefined {
  const [, server, id] = /^(?:(https?:\/\/.+)\/c\/)?(?:conv_)?([0-9a-f]{1,32})\/?(?:[?#].*)?$/i.exec(text.trim()) ?? [];
  return id ? { id: id.toLowerCase(), server } : undefined;
}

function openSessions({ env }: Caller, prefix?: string): Bridge[] {
  const bridges = Bridge.list(env, prefix);
  bridges.forEach(eraseStoredSecrets);
  return bridges;
}

/** The caller's sessions on this machine. One damaged folder does not hide the others. */
export function localSessions(caller: Caller): Bridge[] {
  return openSessions(caller).filter((bridge) => bridge.session.read());
}

/** The children and the side chats of a session. They end with it. */
export function dependentsOf(id: string, { env }: Caller): Bridge[] {
  return Bridge.list(env).filter((bridge) => {
    const { parent, side_chat_of } = bridge.session.read() ?? {};
    return parent?.id === id || side_chat_of === id;
  });
}

/** The one session on this machine that fits, if any. Throws if several do. */
export function findLocal({ id }: Reference, caller: Caller): Bridge | undefined {
  const matches = openSessions(caller, id);
  if (matches.length <= 1) return matches[0];
  const ids = matches.map(({ dir }) => basename(dir).slice(0, id.length + 4)).join(', ');
  throw new Failure('usage', `"${id}" is the start of several sessions (${ids}).`, 'Give more of the id.');
}
