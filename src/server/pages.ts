import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono, type Context } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import type { Access } from './access.ts';
import type { Store } from './store.ts';

const COOKIE_LIFE_SECONDS = 400 * 24 * 60 * 60;
const TOKEN_SLOT = /(<meta name="omni-qwen-token" content=")/;
const SIGNED_OUT =
  'This browser is not signed in, and a link signs in only once.\nRun `omni-qwen serve` for a new link.\n';

const built = (name: string) => readFileSync(join(import.meta.dirname, 'page', name), 'utf8');

/** The page and its files. A link with a ticket signs the browser in. */
export function pages(access: Access, store: Store): Hono {
  const app = new Hono();
  const isSignedIn = (context: Context) =>
    access.mayLoadPage(getCookie(context, access.cookie.name)) || access.mayUseApi(context.req.header('authorization'));

  app.on('GET', ['/', '/c/:id'], (context) => {
    const ticket = context.req.query('t');
    const id = context.req.param('id');
    // The status line shortens the id, so that the link fits.
    const [match, another] = id && id.length < 32 ? store.sessions(2, id) : [];
    const fullPath = match && !another && `/c/${match.id}`;
    if (access.useTicket(ticket)) {
      if (fullPath) return context.redirect(`${fullPath}?t=${access.newTicket()}`);
      setCookie(context, access.cookie.name, access.cookie.value, {
        httpOnly: true,
        sameSite: 'Lax',
        maxAge: COOKIE_LIFE_SECONDS,
      });
      return context.html(built('index.html').replace(TOKEN_SLOT, `$1${access.pageToken}`));
    }
    if (!isSignedIn(context)) return context.text(SIGNED_OUT, 401);
    return fullPath ? context.redirect(fullPath) : context.html(built('index.html'));
  });

  for (const [name, type] of Object.entries({ 'app.js': 'text/javascript', 'app.css': 'text/css' })) {
    app.get(`/assets/${name}`, (context) =>
      isSignedIn(context)
        ? context.body(built(name), 200, { 'content-type': `${type}; charset=utf-8` })
        : context.text(SIGNED_OUT, 401),
    );
  }
  return app;
}
