import { Failure } from '../../base/failure.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { SessionRecord } from '../../bridge/records.ts';
import { configIfAny } from '../../config/file.ts';
import type { PolicyMode } from '../../core/consent/decisions.ts';
import { flaggedLimits } from '../../qwen/budget/flags.ts';
import { checkQwenArgs, strayWord } from '../../qwen/launch/args.ts';
import type { Size } from '../../tmux/size.ts';
import { MAX_TITLE_LENGTH } from '../../wire/api.ts';
import type { Caller } from '../caller.ts';
import type { Profile } from '../profile.ts';

/** What a caller asks of a new or a resumed session. */
export interface LaunchRequest {
  /** A server's address, or "local". It outranks the environment and the configuration. */
  server?: string;
  title?: string;
  /** qwen's own options. */
  args: string[];
  policy?: PolicyMode;
  /** For a resume: what to start from, in the place of the profile that the session or its source has. */
  profile?: Profile;
  /** The caller knows that its environment names another provider than the session's. */
  isProviderNew?: boolean;
  /** The default is the caller's shell. */
  envSource?: SessionRecord['env_source'];
  /** The caller wants one turn, and then lets go of the session with `undoLaunch`. */
  isOneTurn?: boolean;
  /** No terminal will be attached, so the budgets in qwen's settings hold. */
  isUnattended?: boolean;
  /** Of the terminal that will be attached, so that qwen does not draw twice. */
  size?: Size;
  /** The JSON Schema of the result that the model is to hand in. */
  resultSchema?: Record<string, unknown>;
  /** For a new session: the chat that it is to run. One with a recording has its history imported first. */
  chat?: { id: string; recording?: string };
  /** Set when a host resumes the session at the server's request. */
  host?: {
    /** The server has bound the session to this secret's runner already. */
    tunnelSecret: string;
    sleepAfterMs: number | null;
    /** Rejects for a folder that the host does not serve. */
    checkFolder(folder: string): Promise<unknown>;
  };
}

/** A session whose qwen runs, though it may not take input yet. */
export interface Launched {
  bridge: Bridge;
  /** What the call did. Only a `created` session may be deleted again, and a `rejoined` one is not ours to stop. */
  how: 'created' | 'relaunched' | 'rejoined';
  /** Set for a guest, whose seat keeps the session from ending. It may be called again. */
  giveUpSeat?: () => void;
}

/** For a session that has no policy mode yet. */
export const policyFor = async ({ policy }: LaunchRequest, { env }: Caller): Promise<PolicyMode> =>
  policy ?? (await configIfAny(env))?.policy ?? 'enforce';

/** Refuses options that would break the bridge, a bad budget, and a title that the server would not take. */
export function checkRequest({ args, title }: Pick<LaunchRequest, 'args' | 'title'>): void {
  checkQwenArgs(args);
  flaggedLimits(args);
  const stray = strayWord(args);
  if (stray !== undefined) {
    const hint = 'Put a command first, or give a prompt with -p or -i.';
    throw new Failure('usage', `"${stray}" is not an option's value.`, hint);
  }
  if (title !== undefined && [...title].length > MAX_TITLE_LENGTH)
    throw new Failure('usage', `A title can have ${MAX_TITLE_LENGTH} characters.`, 'Shorten it.');
}
