import { appendFileSync } from 'node:fs';
import type { Env } from '../../base/environment.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import { launchFiles } from '../launch-files.ts';
import { adoptAgent, agentVariables } from './ssh-agent.ts';
import { terminalVariables } from './terminal.ts';

/** What a login sets to reach its user: their display, tickets and editor. It is of no use once that login ends. */
const OF_A_LOGIN = [
  ...['SSH_CONNECTION', 'SSH_CLIENT', 'SSH_TTY', 'SSH_AGENT_PID', 'KRB5CCNAME'],
  ...['DISPLAY', 'XAUTHORITY', 'WAYLAND_DISPLAY', 'VSCODE_IPC_HOOK_CLI', 'VSCODE_GIT_IPC_HANDLE'],
];

/** The guard applies each line within the running qwen. A null unsets its variable. */
function changeVariables(bridge: Bridge, variables: Env): void {
  const line = JSON.stringify(variables, (_, value: unknown) => value ?? null);
  appendFileSync(launchFiles(bridge).variables, `${line}\n`, { mode: 0o600 });
}

/** Makes a running qwen belong to the login in `env`. A caller that is no login, such as a cron job, changes nothing. */
export function followLogin(bridge: Bridge, socketDir: string, env: Env): void {
  if (!['SSH_AUTH_SOCK', ...OF_A_LOGIN].some((name) => env[name])) return;
  adoptAgent(bridge, socketDir, env);
  const variables = Object.fromEntries(OF_A_LOGIN.map((name) => [name, env[name]]));
  changeVariables(bridge, { ...variables, ...agentVariables(socketDir) });
}

/** Tells a running qwen the make of the terminal in `env`, which is about to attach. */
export const followTerminal = (bridge: Bridge, env: Env) => changeVariables(bridge, terminalVariables(env));
