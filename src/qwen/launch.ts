import { rmSync, writeFileSync } from 'node:fs';
import { makePrivateFolder } from '../base/files.ts';
import { requireProgram } from '../base/programs.ts';
import { createLifeline } from '../base/supervisor.ts';
import type { Bridge } from '../bridge/bridge.ts';
import type { QwenLevel } from '../bridge/records.ts';
import { controlSocketIn, tmuxSocketIn } from '../bridge/sockets.ts';
import type { PolicyMode } from '../session/gate.ts';
import { TARGET, Tmux, type Size } from '../tmux/tmux.ts';
import { relaunchArgs } from './args.ts';
import { launchFiles } from './files.ts';
import hookScript from './hook.sh';
import paneScript from './pane.sh';
import { settingsEnv, systemSettings } from './settings.ts';

export interface QwenLaunch {
  program: string;
  args: string[];
  workspace: string;
  chat: { id: string; exists: boolean };
  socketDir: string;
  size: Size;
  link: string;
  policy: PolicyMode;
  level: QwenLevel;
}

/** The pane's bash drops or rewrites these, whatever the caller had in them. */
const SHELL_VARIABLES = ['PS1', 'PS2', 'PS4', 'IFS', 'OPTIND', 'OPTERR', 'SHELLOPTS', 'BASHOPTS'];

/** The words to put before `program` so that it gets the caller's values. env would misread a path with "=". */
function restoreShellVariables(program: string): string[] {
  const assignments = SHELL_VARIABLES.filter((name) => name in process.env).map(
    (name) => `${name}=${process.env[name]}`,
  );
  return assignments.length === 0 || program.includes('=') ? [] : ['/usr/bin/env', ...assignments];
}

function asVariables(prefix: string, words: string[]): Record<string, string> {
  return Object.fromEntries(words.map((word, index) => [`${prefix}_${index}`, word]));
}

/** Starts qwen in its own tmux server, in place of whatever an earlier launch left behind. */
export async function launchQwen(bridge: Bridge, launch: QwenLaunch): Promise<void> {
  const files = launchFiles(bridge);
  const settings = systemSettings({
    script: files.hook,
    policy: launch.policy,
    socket: controlSocketIn(launch.socketDir),
  });
  rmSync(bridge.qwenDir, { recursive: true, force: true });
  makePrivateFolder(bridge.qwenDir);
  writeFileSync(files.pane, paneScript);
  writeFileSync(files.hook, hookScript);
  writeFileSync(files.settings, JSON.stringify(settings), { mode: 0o600 });
  writeFileSync(files.input, '', { mode: 0o600 });
  await createLifeline(bridge.qwenLifeline);

  const { basic } = launch.level;
  const bridged = [
    ...restoreShellVariables(launch.program),
    launch.program,
    '--chat-recording',
    ...(basic ? [] : ['--json-file', files.stream, '--input-file', files.input]),
  ];
  const commandEnv = {
    ...asVariables('OMNI_QWEN_ARG', [
      ...bridged,
      launch.chat.exists ? '--resume' : '--session-id',
      launch.chat.id,
      ...launch.args,
    ]),
    ...asVariables('OMNI_QWEN_AGAIN', [...bridged, ...relaunchArgs(launch.args)]),
  };
  const tmux = new Tmux(tmuxSocketIn(launch.socketDir));
  const pid = await tmux.start({
    command: [requireProgram('bash'), '-p', files.pane],
    cwd: launch.workspace,
    env: { ...process.env, ...(basic ? {} : settingsEnv(files.settings)), ...commandEnv },
    size: launch.size,
    link: launch.link,
  });
  const updated_at = Date.now() / 1000;
  bridge.tmux.write({ version: 1, socket_path: tmux.socket, tmux_target: TARGET, updated_at, server_pid: pid });
}
