import * as z from 'zod';
import type { ServerChoice } from '../bridge/records.ts';
import { sessionLink } from '../omnigent/address.ts';
import { clientFor } from '../omnigent/credentials.ts';

/** A link to show on a terminal. The built-in server's carries a single-use ticket that signs the browser in. */
export async function shownLink(choice: ServerChoice, id?: string): Promise<string> {
  if (!choice.built_in) return id ? sessionLink(choice.server, id) : choice.server;
  const { ticket } = await clientFor(choice).request(
    'POST',
    '/auth/ticket',
    z.object({ ticket: z.string().regex(/^\w+$/) }),
  );
  return `${id ? sessionLink(choice.server, id.slice(0, 8)) : `${choice.server}/`}?t=${ticket}`;
}
