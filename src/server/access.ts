import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Store } from './store.ts';

const TICKET_LIFE_MS = 24 * 60 * 60_000;

const digestOf = (text: string) => createHash('sha256').update(text).digest();
const isSame = (given: string | undefined, expected: string) =>
  given !== undefined && timingSafeEqual(digestOf(given), digestOf(expected));

/**
 * Who may use the server. A browser sends a cookie to every port of a host, another user's too, so the
 * cookie opens only the empty page. Data needs the token, which the page keeps in storage of its own origin.
 */
export class Access {
  readonly pageToken: string;
  readonly cookie: { name: string; value: string };
  private readonly hosts: string[];

  constructor(
    private readonly secret: string,
    port: number,
    private readonly store: Store,
  ) {
    const derive = (purpose: string) => createHmac('sha256', secret).update(purpose).digest('base64url');
    this.pageToken = derive(`page ${port}`);
    this.cookie = { name: `omni-qwen-${port}`, value: derive('cookie') };
    this.hosts = [`127.0.0.1:${port}`, `localhost:${port}`];
  }

  /** A foreign Host is DNS rebinding, and a foreign Origin is another site's script. */
  isLocal(host: string | undefined, origin: string | undefined): boolean {
    return this.hosts.includes(host ?? '') && [undefined, 'omnigent://internal', `http://${host}`].includes(origin);
  }

  isOwner(authorization: string | undefined): boolean {
    return isSame(authorization, `Bearer ${this.secret}`);
  }

  mayUseApi(authorization: string | undefined): boolean {
    return this.isOwner(authorization) || isSame(authorization, `Bearer ${this.pageToken}`);
  }

  mayLoadPage(cookie: string | undefined): boolean {
    return isSame(cookie, this.cookie.value);
  }

  newTicket(): string {
    const ticket = randomBytes(12).toString('base64url').replaceAll(/[-_]/g, 'x');
    this.store.addTicket(digestOf(ticket).toString('hex'), Date.now() + TICKET_LIFE_MS);
    return ticket;
  }

  useTicket(ticket: string | undefined): boolean {
    return ticket !== undefined && this.store.useTicket(digestOf(ticket).toString('hex'));
  }
}
