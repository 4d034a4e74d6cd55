import * as z from 'zod';
import type { Surroundings } from '../../base/environment.ts';
import type { RemoteSession } from '../../omnigent/sessions/remote.ts';
import { isOurs } from '../cover.ts';
import type { Evaluations } from '../evaluations.ts';

const Policies = z.object({ data: z.array(z.object({ handler: z.string().nullish() })) });
/** Omnigent's stock policies go by a call's tool or count calls, and none but these two can name a file to read. */
const BLIND_TO_PATHS = /^omnigent\.policies\.builtins\.(?!cel\.|prompt\.)/;
const ASKS_ON_EVERY_READ = 'omnigent.policies.builtins.safety.ask_on_os_tools';
const LISTED_WITHIN_MS = 5000;

const OUR_OWN = "It is in omni-qwen's own state or configuration.";

export interface FileParts {
  remote: RemoteSession;
  evaluations: Evaluations;
  surroundings: () => Surroundings;
}

/** Holds the files that qwen has read for one request, without a call, to the policy's word on reading each. */
export class FileRules {
  private handlers: Promise<string[] | undefined> | undefined;

  constructor(private readonly parts: FileParts) {}

  /** Resolves to the reason why the model may not have this file's text, if there is one. */
  async refusalOf(file_path: string, signal: AbortSignal): Promise<string | undefined> {
    const handlers = await (this.handlers ??= this.listHandlers());
    // Omnigent takes this for a call, and would count it or put up a card.
    if (handlers?.every((handler) => BLIND_TO_PATHS.test(handler))) return undefined;
    const subject = { phase: 'tool_call', tool: 'read_file', input: { file_path } } as const;
    const { verdict, reason } = await this.parts.evaluations.quietly(subject, undefined, signal);
    const isRefused = verdict === 'deny' || (verdict === 'ask' && !handlers?.includes(ASKS_ON_EVERY_READ));
    return isRefused ? reason : undefined;
  }

  /** The same for a file that a search of `folder` found. A search of our own folders has had a person's yes. */
  async refusalOfFound(file: string, folder: string, signal: AbortSignal): Promise<string | undefined> {
    const surroundings = this.parts.surroundings();
    return isOurs(file, surroundings) && !isOurs(folder, surroundings) ? OUR_OWN : this.refusalOf(file, signal);
  }

  /** Those of the session and of the whole server. Undefined if they cannot be listed, as the built-in rules cannot. */
  private async listHandlers(): Promise<string[] | undefined> {
    const { client, path } = this.parts.remote;
    const list = (route: string) => client.request('GET', route, Policies, { timeoutMs: LISTED_WITHIN_MS });
    const lists = await Promise.all([list(`${path}/policies`), list('/v1/policies')]).catch(() => undefined);
    return lists?.flatMap(({ data }) => data.map(({ handler }) => handler ?? ''));
  }
}
