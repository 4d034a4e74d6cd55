import { expandHome } from '../../base/environment.ts';
import { asFailure, Failure } from '../../base/failure.ts';
import { requireProgram } from '../../base/process/programs.ts';
import type { PolicyMode } from '../../core/consent/decisions.ts';
import { readConfig, userConfigPath } from '../../omnigent/config.ts';
import { flaggedLimits } from '../../qwen/budget/flags.ts';
import { checkQwenArgs, strayWord } from '../../qwen/launch/args.ts';
import { chooseQwen, nameOf, type ChosenQwen } from '../../qwen/launch/compatibility.ts';
import { findQwen, locateQwen, type InstalledQwen, type NamedCommand } from '../../qwen/launch/program.ts';
import type { Prober } from '../../qwen/probe/probe.ts';
import { requireTmux } from '../../tmux/tmux.ts';
import { notify, type Caller } from '../caller.ts';
import { realFolder } from '../workspace.ts';

export const HELPER_PROGRAMS = ['curl', 'bash', 'mkfifo'];

export interface ConfiguredQwen extends InstalledQwen {
  /** From the user's configuration. They go before the request's, and are read anew for each launch. */
  firstArgs: string[];
}

async function readHarness(caller: Caller): Promise<{ named: NamedCommand | undefined; firstArgs: string[] }> {
  const harness = (await readConfig(caller)).harness?.['qwen-native'];
  const place = (key: string) => `harness.qwen-native.${key} in ${userConfigPath(caller)}`;
  const firstArgs = harness?.args ?? [];
  try {
    checkQwenArgs(firstArgs);
    flaggedLimits(firstArgs);
    // After "--", qwen would take the request's options for a prompt.
    const stray = firstArgs.includes('--') ? '--' : strayWord(firstArgs);
    if (stray !== undefined) throw new Failure('usage', `"${stray}" is not an option.`, 'Give each word its own item.');
  } catch (error) {
    const { message, hint } = asFailure(error);
    throw new Failure('bad_file', `${place('args')}: ${message}`, hint);
  }
  const command = expandHome(harness?.command?.trim() ?? '', caller.env);
  return { named: command ? { command, source: place('command') } : undefined, firstArgs };
}

/** The command that the caller's environment and configuration name for qwen. */
export const qwenProgram = async (caller: Caller) => findQwen(caller, (await readHarness(caller)).named);

/** The same, with the qwen that it runs. */
export async function configuredQwen(caller: Caller): Promise<ConfiguredQwen> {
  const { named, firstArgs } = await readHarness(caller);
  // A resume does not need the caller's folder, but qwen could not be asked its version in one that is gone.
  const workspace = (await realFolder(caller.workspace)) ?? '/';
  return { ...(await locateQwen({ ...caller, workspace }, named)), firstArgs };
}

/** Checks for every program that a session needs, and resolves to the qwen among them. */
export async function requirePrograms(caller: Caller): Promise<ConfiguredQwen> {
  const [qwen] = await Promise.all([configuredQwen(caller), requireTmux(caller.env)]);
  for (const name of HELPER_PROGRAMS) requireProgram(name, caller.env);
  return qwen;
}

/** The caller, who is told how a probe gets on. */
export function asProber(caller: Caller): Caller & Prober {
  const onProgress: Prober['onProgress'] = ({ build, step, steps, name }) => {
    if (step === 1) notify(caller, 'probing', `Testing ${nameOf(build)} with a scripted model, once for this build.`);
    notify(caller, 'probing', `  ${step}/${steps} ${name}`);
  };
  return { ...caller, onProgress };
}

/** The qwen on which the policy holds in the caller's workspace. The caller is told what it lacks. */
export async function requireProvedQwen(qwen: InstalledQwen, policy: PolicyMode, caller: Caller): Promise<ChosenQwen> {
  const chosen = await chooseQwen(qwen, policy, asProber(caller));
  const { basic, note } = chosen.compatibility;
  if (basic) notify(caller, 'basic_mode', `Basic mode: ${basic}`);
  if (note) notify(caller, 'qwen_limited', note);
  return chosen;
}
