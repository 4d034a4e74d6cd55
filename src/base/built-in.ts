import { randomBytes } from 'node:crypto';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { JsonFile, makePrivateFolder, readText, replaceFile, stateRoot } from './files.ts';
import { Supervised } from './supervised.ts';

const Address = z.object({ version: z.literal(1), port: z.number() });

/** Where the user's one built-in server keeps its files, for the server and its clients alike. */
export class BuiltIn {
  readonly dir = join(stateRoot(), 'server');
  readonly database = join(this.dir, 'sessions.db');
  readonly address = new JsonFile(join(this.dir, 'address.json'), Address);
  readonly process = new Supervised(this.dir, 'server');

  get rules(): string {
    const configured = process.env.XDG_CONFIG_HOME;
    return join(
      configured && isAbsolute(configured) ? configured : join(homedir(), '.config'),
      'omni-qwen/policies.yaml',
    );
  }

  /** The address that it has, or had last. */
  get url(): string | undefined {
    const port = this.address.read()?.port;
    return port === undefined ? undefined : `http://127.0.0.1:${port}`;
  }

  makeFolder(): string {
    makePrivateFolder(stateRoot());
    return makePrivateFolder(this.dir);
  }

  /** Made on first use, which happens under the folder's lock. */
  secret(): string {
    const path = join(this.dir, 'secret');
    const stored = readText(path);
    if (stored) return stored;
    const secret = randomBytes(32).toString('base64url');
    replaceFile(path, secret, { flush: true });
    return secret;
  }
}
