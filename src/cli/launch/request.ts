import { asFailure, Failure } from '../../base/failure.ts';
import { requireProgram } from '../../base/programs.ts';
import { sessionLink } from '../../omnigent/address.ts';
import { readConfig, userConfigPath, wantsBrowser } from '../../omnigent/config.ts';
import { expandHome } from '../../base/files.ts';
import { checkQwenArgs, strayWord } from '../../qwen/args.ts';
import { levelOf } from '../../qwen/level.ts';
import { findQwen } from '../../qwen/program.ts';
import { versionOf } from '../../qwen/version.ts';
import { requireTmux, type Size } from '../../tmux/tmux.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { QwenLevel } from '../../bridge/records.ts';
import type { RemoteSession } from '../../omnigent/sessions.ts';
import type { PolicyMode } from '../../session/gate.ts';
import { openInBrowser } from '../browser.ts';
import type { Deadline } from '../deadline.ts';
import { note } from '../output.ts';

/** What the user asked of a start or a resume. */
export interface LaunchRequest {
  server?: string;
  title?: string;
  args: string[];
  policy: PolicyMode;
  deadline: Deadline;
}

export interface Launched {
  bridge: Bridge;
  /** False for a session that was running already. */
  started: boolean;
  /** Set for a session that this command created, and so may delete. */
  created?: RemoteSession;
}

export const HELPER_PROGRAMS = ['curl', 'bash', 'mkfifo'];

interface QwenCommand {
  program: string;
  /** From the user's configuration. They go before the command line's, and are read anew for each launch. */
  firstArgs: string[];
}

export async function configuredQwen(): Promise<QwenCommand> {
  const harness = (await readConfig()).harness?.['qwen-native'];
  const place = (key: string) => `harness.qwen-native.${key} in ${userConfigPath()}`;
  const firstArgs = harness?.args ?? [];
  try {
    checkQwenArgs(firstArgs);
    // After "--", qwen would take the command line's options for a prompt.
    const stray = firstArgs.includes('--') ? '--' : strayWord(firstArgs);
    if (stray !== undefined) throw new Failure('usage', `"${stray}" is not an option.`, 'Give each word its own item.');
  } catch (error) {
    const { message, hint } = asFailure(error);
    throw new Failure('bad_file', `${place('args')}: ${message}`, hint);
  }
  const command = expandHome(harness?.command?.trim() ?? '');
  return { program: findQwen(command ? { command, source: place('command') } : undefined), firstArgs };
}

/** Checks for every program that a session needs, and returns how qwen is run. */
export async function requirePrograms(): Promise<QwenCommand & { version: string | undefined }> {
  const qwen = await configuredQwen();
  const [version] = await Promise.all([versionOf(qwen.program), requireTmux()]);
  for (const name of HELPER_PROGRAMS) requireProgram(name);
  return { ...qwen, version };
}

/** Refuses a qwen on which the policy might not hold, and says what basic mode lacks. */
export function requireLevel(version: string | undefined, workspace: string, policy: PolicyMode): QwenLevel {
  const level = levelOf(version, workspace, policy);
  if (level.basic) note(`Basic mode: ${level.basic}`);
  return level;
}

/** The link has no sign-in ticket, because other users can read a browser's command line. */
export async function openIfWanted(server: string, id: string, workspace: string): Promise<void> {
  if ((await wantsBrowser(workspace)) && !openInBrowser(sessionLink(server, id)))
    note('auto_open_conversation is on, but no browser was found. Name one in BROWSER.');
}

/** qwen starts at its terminal's size, so that it does not draw twice. */
export function terminalSize(): Size {
  const { columns, rows } = process.stdout;
  return columns && rows ? { columns, rows } : { columns: 120, rows: 40 };
}
