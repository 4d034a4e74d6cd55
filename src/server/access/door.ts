import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';

/** What a browser is given for a ticket. */
export interface Pass {
  token: string;
  cookie: string;
}

/**
 * One address of the server, and who may come in by it. A browser sends a cookie to every port of a host, another
 * user's too, so the cookie opens only the empty page. Data needs the token, which the page keeps in storage of its own origin.
 */
export interface Door {
  readonly isShared: boolean;
  readonly cookieName: string;
  /** A foreign Host is DNS rebinding, and a foreign Origin is another site's script. */
  admits(host: string | undefined, origin: string | undefined): boolean;
  isOwner(authorization: string | undefined): boolean;
  mayUseApi(authorization: string | undefined): boolean;
  mayLoadPage(cookie: string | undefined): boolean;
  /** Whether `signIn` would take the ticket. Asking spends nothing. */
  wouldTake(ticket: string): boolean;
  /** A ticket works once. */
  signIn(ticket: string, userAgent: string): Pass | undefined;
}

/** Any port, since an SSH forward may have another than ours. */
export const isLoopbackHost = (host: string | undefined) =>
  /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/.test(host ?? '');

const digestOf = (text: string) => createHash('sha256').update(text).digest();
export const isSame = (given: string | undefined, expected: string) =>
  given !== undefined && timingSafeEqual(digestOf(given), digestOf(expected));

/** It depends on the server's secret, so that a new secret voids all that is stored in this form. */
export const sealOf = (secret: string, text: string) => createHmac('sha256', secret).update(text).digest('base64url');

/** Letters and digits alone, so that a terminal takes all of it for a part of a link. */
export const newTicket = () => randomBytes(12).toString('base64url').replaceAll(/[-_]/g, 'x');
