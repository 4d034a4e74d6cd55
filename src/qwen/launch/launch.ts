import { rmSync, writeFileSync } from 'node:fs';
import type { Surroundings } from '../../base/environment.ts';
import { makePrivateFolder } from '../../base/files.ts';
import { requireProgram } from '../../base/process/programs.ts';
import { createLifeline } from '../../base/process/supervisor.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { Compatibility } from '../../bridge/records.ts';
import { controlSocketIn, tmuxSocketIn } from '../../bridge/sockets.ts';
import type { PolicyMode } from '../../core/consent/decisions.ts';
import type { Size } from '../../tmux/size.ts';
import { Tmux } from '../../tmux/tmux.ts';
import { relaunchArgs } from './args.ts';
import { recordServer } from './server-record.ts';
import { terminalVariables } from './terminal.ts';
import { launchFiles } from '../launch-files.ts';
import paneScript from './pane.sh';
import { installHooks, type ToolServer } from '../hooks/install.ts';

export interface QwenLaunch extends Surroundings {
  /** The words before qwen's options. */
  command: string[];
  args: string[];
  chat: { id: string; exists: boolean };
  socketDir: string;
  size: Size;
  link: string;
  policy: PolicyMode;
  hasBudget: boolean;
  speedups: boolean;
  modelMaySteer?: boolean;
  compatibility: Compatibility;
  tools?: ToolServer;
  /** The words that run the program that gets a worktree ready. */
  worktreeProgram?: string[];
  /** A command that runs in qwen's terminal before qwen does. */
  first?: string[];
}

/** The pane's bash drops or rewrites these, whatever the caller had in them. */
const SHELL_VARIABLES = ['PS1', 'PS2', 'PS4', 'IFS', 'OPTIND', 'OPTERR', 'SHELLOPTS', 'BASHOPTS'];

/** The words to put before the program so that it gets the caller's values. env would misread a path with "=". */
function restoreVariables({ command: [program = ''], env }: QwenLaunch): string[] {
  const values = [...SHELL_VARIABLES.map((name) => [name, env[name]]), ...Object.entries(terminalVariables(env))];
  const assignments = values.filter(([, value]) => value !== undefined).map((pair) => pair.join('='));
  return assignments.length === 0 || program.includes('=') ? [] : ['/usr/bin/env', ...assignments];
}

function asVariables(prefix: string, words: string[]): Record<string, string> {
  return Object.fromEntries(words.map((word, index) => [`${prefix}_${index}`, word]));
}

/** Starts qwen in its own tmux server, in place of whatever an earlier launch left behind. */
export async function launchQwen(bridge: Bridge, launch: QwenLaunch): Promise<void> {
  const { env } = launch;
  const files = launchFiles(bridge);
  rmSync(bridge.qwenDir, { recursive: true, force: true });
  makePrivateFolder(bridge.qwenDir);
  writeFileSync(files.pane, paneScript);
  for (const file of [files.input, files.variables, files.answers, files.cancels])
    writeFileSync(file, '', { mode: 0o600 });
  await createLifeline(bridge.qwenLifeline, env);

  const { basic } = launch.compatibility;
  const controlSocket = controlSocketIn(launch.socketDir);
  const hookEnv = basic ? {} : installHooks(bridge, { ...launch, controlSocket });
  const bridged = [
    ...restoreVariables(launch),
    ...launch.command,
    '--chat-recording',
    ...(basic ? [] : ['--json-file', files.stream, '--input-file', files.input]),
  ];
  const inChat = [...bridged, launch.chat.exists ? '--resume' : '--session-id', launch.chat.id];
  const commandEnv = {
    ...asVariables('OMNI_QWEN_FIRST', launch.first ?? []),
    ...asVariables('OMNI_QWEN_ARG', [...inChat, ...launch.args]),
    ...asVariables('OMNI_QWEN_SAME', [...inChat, ...relaunchArgs(launch.args, { keepsMode: true })]),
    ...asVariables('OMNI_QWEN_AGAIN', [...bridged, ...relaunchArgs(launch.args)]),
  };
  const tmux = new Tmux(tmuxSocketIn(launch.socketDir), env);
  const pid = await tmux.start({
    command: [requireProgram('bash', env), '-p', files.pane],
    cwd: launch.workspace,
    env: { ...env, ...hookEnv, ...commandEnv },
    size: launch.size,
    link: launch.link,
  });
  recordServer(bridge, tmux, pid);
}
