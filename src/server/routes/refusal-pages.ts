// What a browser is shown before it is let in. Each stands alone, since a stranger gets no other file.
import { html } from 'hono/html';
import type { Door } from '../access/door.ts';

const page = (title: string, body: unknown) =>
  html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <!-- With no referrer at all, a form is posted with the origin "null". -->
      <meta name="referrer" content="same-origin" />
      <title>omni-qwen</title>
      <link rel="icon" href="data:," />
      <style>
        :root {
          color-scheme: light dark;
          font:
            1rem/1.55 system-ui,
            sans-serif;
        }
        main {
          max-width: 30rem;
          margin: 15vh auto 0;
          padding: 0 1rem;
        }
        input,
        button {
          box-sizing: border-box;
          min-height: 44px;
          margin-top: 0.5rem;
          padding: 0 0.75rem;
          font: inherit;
        }
        input {
          width: 100%;
        }
      </style>
      <main>
        <h1>${title}</h1>
        ${body}
      </main>
    </html>`;

/** It waits for a press, since some previewers run scripts. A browser that has the cookie is no previewer, and goes on by itself. */
export const signInPage = ({ isShared }: Door, hasCookie: boolean) =>
  page(
    isShared ? 'Pair this device' : 'Sign this browser in',
    html`<p>The link works once, and this browser then stays signed in to omni-qwen.</p>
      <form method="post"><button autofocus>Sign in</button></form>
      ${hasCookie && html`<script type="module" src="/assets/sign-in.js"></script>`}`,
  );

export const signedOutText = ({ isShared }: Door) =>
  `Not signed in. A link signs in only once.\nRun \`omni-qwen ${isShared ? 'share' : 'serve'}\` for a new link.\n`;

/** An app on a phone's home screen has no address bar, so the link can be pasted. */
export const signedOutPage = ({ isShared }: Door) =>
  page(
    'This browser is not signed in',
    html`<p>
        A link signs in only once. Run <code>omni-qwen ${isShared ? 'share' : 'serve'}</code> for a new link, on the
        machine where qwen runs.
      </p>
      <form action="/" method="post">
        <label>Or paste the new link here <input name="t" required autocomplete="off" autocapitalize="off" /></label>
        <button>Sign in</button>
      </form>`,
  );

export const wrongAddressPage = ({ isShared }: Door) =>
  page(
    'This address is not served',
    isShared
      ? html`<p>
          Open the address that <code>omni-qwen share</code> prints, or give it this one with <code>--origin</code>.
        </p>`
      : html`<p>
            This port answers only as <code>localhost</code> or <code>127.0.0.1</code>, also through an SSH forward.
          </p>
          <p>
            For a proxy or a phone, run <code>omni-qwen share --origin URL</code>, and point the proxy at the port that
            it prints.
          </p>`,
  );
