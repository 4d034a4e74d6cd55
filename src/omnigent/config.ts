import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { Failure, messageOf } from '../base/failure.ts';
import { readText } from '../base/files.ts';

const Harness = z.object({ command: z.string().nullish(), args: z.array(z.coerce.string()).nullish() });

const Config = z.object({
  server: z.string().nullish(),
  auto_open_conversation: z.boolean().nullish().catch(undefined),
  // Omnigent also allows a plain name here, which chooses a default harness and says nothing about qwen.
  harness: z.union([z.string().transform(() => undefined), z.object({ 'qwen-native': Harness.nullish() })]).nullish(),
});
export type Config = z.infer<typeof Config>;

const expandHome = (path: string) => path.replace(/^~(?=$|\/)/, () => homedir());

export const userConfigPath = () => join(expandHome(process.env.OMNIGENT_CONFIG_HOME || '~/.omnigent'), 'config.yaml');
export const dataFile = (name: string) => join(expandHome(process.env.OMNIGENT_DATA_DIR || '~/.omnigent'), name);

/** Omnigent's configuration. Only the user's may name a server, a command or arguments: a repository's would run its author's choice. */
export async function readConfig(path = userConfigPath()): Promise<Config> {
  const text = readText(path);
  if (!text) return {};
  const { parse } = await import('yaml');
  try {
    return Config.parse(parse(text, { uniqueKeys: false, logLevel: 'error' }) ?? {});
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const cause = issue ? `${issue.path.join('.') || 'the file'}: ${issue.message}` : messageOf(error).split(':\n')[0];
    throw new Failure('bad_file', `${path} is not valid (${cause}).`, 'Correct the file.');
  }
}

/** The address in the pid file of a local Omnigent whose process lives. */
export function localOmnigentUrl(): string | undefined {
  const [pid, port] = (readText(dataFile('local_server.pid')) ?? '').trim().split(/\s+/).map(Number);
  try {
    return pid && pid > 0 && port && process.kill(pid, 0) ? `http://127.0.0.1:${port}` : undefined;
  } catch {
    return undefined;
  }
}
