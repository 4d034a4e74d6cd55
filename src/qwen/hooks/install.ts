import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env, Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { limitsOf } from '../../base/limits.ts';
import { shellQuote } from '../../base/text.ts';
import type { Bridge } from '../../bridge/bridge.ts';
import type { Compatibility } from '../../bridge/records.ts';
import type { PolicyMode } from '../../core/consent/decisions.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { dialectOf, takesSpeedups } from '../dialects/known.ts';
import type { GuardSetup } from '../inside/contract.ts';
import type { SpeedupPlan } from '../inside/plan.ts';
import { launchFiles } from '../launch-files.ts';
import { withPreload } from '../launch/preload.ts';
import { adminSettingsPath, defaultSettingsPath, readSettings } from '../settings.ts';
import hookScript from './hook.sh';
import { mayHookAsk } from './others.ts';
import { failureReply, fallbackReply, uncountedReply } from './replies.ts';

const REPORTING_HOOKS = ['SessionStart', 'Notification', 'Stop', 'StopFailure', 'PreCompact'];
const DECIDING_HOOKS = ['UserPromptSubmit', 'PermissionRequest', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure'];

export interface ToolServer {
  port: number;
  secret: string;
  resultSchema?: Record<string, unknown>;
}

interface Hooked extends Surroundings {
  tools?: ToolServer;
  policy: PolicyMode;
  hasBudget: boolean;
  compatibility: Compatibility;
  controlSocket: string;
  speedups: boolean;
  modelMaySteer?: boolean;
  worktreeProgram?: string[];
}

/** qwen expands $NAME anywhere in its settings; an empty quote after the $ prevents that. */
const quote = (word: string) => shellQuote(word).replaceAll('$', () => "$''");

/** Our file takes the place of the administrator's, so it holds theirs as well as our hooks. */
function systemSettings(script: string, hooked: Hooked, dialect: Dialect): object {
  const { policy, controlSocket, env } = hooked;
  const admin = readSettings(adminSettingsPath(hooked));
  const hooks = { ...admin.hooks };
  const withoutDaemon = policy === 'ask' && !mayHookAsk(dialect, hooked) ? 'enforce' : policy;
  const hasBatchHook = dialect.joinsTurn || dialect.stepHook === 'batch';
  for (const name of [...REPORTING_HOOKS, ...DECIDING_HOOKS, ...(hasBatchHook ? ['PostToolBatch'] : [])]) {
    const uncounted = hooked.hasBudget ? uncountedReply(name, dialect) : '';
    const fallbacks = [fallbackReply(name, withoutDaemon, dialect), uncounted];
    const words = [script, name, policy, controlSocket, `${limitsOf(env).verdict}`, ...fallbacks];
    // No timeout is set: its unit differs between versions of qwen, and its default is 60 s in all.
    // A workspace's .env could name a file for the hook's shell to run first. The guard knows our hooks by the last.
    const variables = {
      BASH_ENV: '',
      SHELLOPTS: '',
      OMNI_QWEN_WAITED: '0',
      OMNI_QWEN_EVENT: name,
      OMNI_QWEN_HOOK: failureReply(name, policy, dialect) || uncounted,
    };
    // A qwen that knows this key denies the call by itself, also where the guard has not taken hold.
    const onFailure = name === 'PreToolUse' && variables.OMNI_QWEN_HOOK ? 'block' : undefined;
    const ours = { type: 'command', command: `. ${words.map(quote).join(' ')}`, env: variables, onFailure };
    // Ours come first: of two decisions qwen may take the later, and theirs may be a denial.
    hooks[name] = [{ hooks: [ours] }, ...(Array.isArray(hooks[name]) ? (hooks[name] as unknown[]) : [])];
  }
  // Speculation runs the tools of a suggested prompt ahead of time, with no hook.
  const ui = policy === 'off' && !hooked.hasBudget ? admin.ui : { ...admin.ui, enableSpeculation: false };
  const mcpServers = hooked.tools ? { ...admin.mcpServers, omnigent: entryOf(hooked.tools) } : admin.mcpServers;
  return { ...admin, ui, disableAllHooks: false, hooks, mcpServers };
}

const originOf = ({ port }: ToolServer) => `http://127.0.0.1:${port}`;

/** It is not trusted, so qwen asks before each call, and the daemon waives that for those that need no consent. */
function entryOf(tools: ToolServer): object {
  const { secret, resultSchema } = tools;
  const headers = { Authorization: `Bearer ${secret}` };
  // The default of 5 s is too short on a busy machine.
  return {
    httpUrl: `${originOf(tools)}/mcp`,
    headers,
    discoveryTimeoutMs: 90_000,
    alwaysLoadTools: resultSchema !== undefined,
  };
}

/** Unsetting the variable would run those agents outside the container that the user wants them in. */
function refuseUnhookedAgents({ policy, hasBudget, env }: Hooked): void {
  if (!env.QWEN_AGENT_EXECUTION_BACKEND?.trim()) return;
  const cause = 'With QWEN_AGENT_EXECUTION_BACKEND, qwen runs sub-agents without hooks.';
  if (policy !== 'off')
    throw new Failure('usage', `No policy can be enforced. ${cause}`, 'Unset it, or pass --policy off.');
  if (hasBudget) throw new Failure('usage', `No budget can be enforced. ${cause}`, 'Unset it, or set no budget.');
}

function planSpeedups(bridge: Bridge, { controlSocket, policy, hasBudget, compatibility: { build } }: Hooked): void {
  if (!build || !takesSpeedups(build.digest)) return;
  const { input: inputFile, plan: path } = launchFiles(bridge);
  const plan: SpeedupPlan = { root: build.root, controlSocket, inputFile, hasPolicy: policy !== 'off', hasBudget };
  writeFileSync(path, JSON.stringify(plan), { mode: 0o600 });
}

/** Writes our hooks into the launch's folder, and returns the variables that make qwen use them. */
export function installHooks(bridge: Bridge, hooked: Hooked): Env {
  refuseUnhookedAgents(hooked);
  const files = launchFiles(bridge);
  const { NODE_OPTIONS = '' } = hooked.env;
  const settings = systemSettings(files.hook, hooked, dialectOf(hooked.compatibility));
  writeFileSync(files.settings, JSON.stringify(settings), { mode: 0o600 });
  writeFileSync(files.hook, hookScript);
  // A copy, because the package may be replaced or removed while qwen runs.
  copyFileSync(join(import.meta.dirname, 'guard.js'), files.guard);
  const { controlSocket, policy } = hooked;
  const setup: GuardSetup = {
    mark: hooked.modelMaySteer ? undefined : bridge.dir,
    controlSocket,
    inputFile: files.input,
    hasPolicy: policy !== 'off',
    tools: hooked.tools && originOf(hooked.tools),
    worktreeProgram: hooked.worktreeProgram,
  };
  writeFileSync(files.setup, JSON.stringify(setup), { mode: 0o600 });
  if (hooked.speedups) planSpeedups(bridge, hooked);
  // Set even where they equal the default, because a workspace's .env can only fill in unset variables.
  return {
    QWEN_CODE_SYSTEM_SETTINGS_PATH: files.settings,
    QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaultSettingsPath(hooked),
    QWEN_CODE_SAFE_MODE: '0',
    QWEN_CODE_SIMPLE: '0',
    QWEN_TUI_RENDERER: 'ink',
    // The first prompt must find the tool for its result.
    ...(hooked.tools?.resultSchema && { QWEN_CODE_LEGACY_MCP_BLOCKING: '1' }),
    NODE_OPTIONS: withPreload(files.guard, NODE_OPTIONS),
  };
}
