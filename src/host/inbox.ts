// A FIFO through which daemons tell the host of their environments. What passes through it is never on disk.
import { once } from 'node:events';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import type { Env } from '../base/environment.ts';
import { parseJson } from '../base/files.ts';
import { withLock } from '../base/lock.ts';
import { isHeld } from '../base/process/lifeline.ts';
import type { HostFiles } from '../bridge/host-files.ts';

/** The oldest go first. */
const MAX_HELD = 1000;

const Entrusted = z.object({ id: z.string(), env: z.record(z.string(), z.string()) });

/** Does nothing while no host runs. */
export async function entrust({ inbox }: HostFiles, entry: { id: string; env: Env }): Promise<void> {
  if (!isHeld(inbox)) return;
  await withLock(inbox, () => {
    const pipe = new Socket({ fd: openSync(inbox, constants.O_WRONLY | constants.O_NONBLOCK), readable: false });
    // A writer that was killed may have left half a line.
    pipe.write(`\n${JSON.stringify(entry)}\n`, () => pipe.destroy());
    return once(pipe, 'close');
  });
}

/** The environments by session id. It fills as they come. */
export function readInbox({ inbox }: HostFiles): Map<string, Env> {
  const entrusted = new Map<string, Env>();
  const input = new Socket({ fd: openSync(inbox, constants.O_RDWR | constants.O_NONBLOCK), writable: false }).unref();
  createInterface({ input }).on('line', (line) => {
    const entry = parseJson(Entrusted, line, { jitless: true });
    if (!entry) return;
    entrusted.delete(entry.id);
    entrusted.set(entry.id, entry.env);
    for (const id of [...entrusted.keys()].slice(0, -MAX_HELD)) entrusted.delete(id);
  });
  return entrusted;
}
