import { basename } from 'node:path';
import { Failure } from '../base/failure.ts';
import { Bridge } from '../bridge/bridge.ts';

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
export function parseReference(text: string): Reference {
  const [, server, id] = /^(?:(https?:\/\/.+)\/c\/)?(?:conv_)?([0-9a-f]{1,32})\/?(?:[?#].*)?$/i.exec(text.trim()) ?? [];
  if (!id) throw noSuchSession(text);
  return { id: id.toLowerCase(), server };
}

export function findLocal({ id }: Reference): Bridge | undefined {
  const matches = Bridge.list(id);
  if (matches.length <= 1) return matches[0];
  const ids = matches.map(({ dir }) => basename(dir).slice(0, id.length + 4)).join(', ');
  throw new Failure('usage', `"${id}" is the start of several sessions (${ids}).`, 'Give more of the id.');
}

export function requireLocal(text: string): Bridge {
  const bridge = findLocal(parseReference(text));
  if (!bridge) throw noSuchSession(text);
  return bridge;
}
