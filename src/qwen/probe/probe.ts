import type { Env } from '../../base/environment.ts';
import { messageOf } from '../../base/failure.ts';
import { excerpt } from '../../base/text.ts';
import { lacking, type Ability, type Proof } from '../dialects/abilities.ts';
import { UNPROVED } from '../dialects/dialect.ts';
import { withoutHelp } from '../launch/process.ts';
import type { Build } from './builds.ts';
import { STARTED } from './home.ts';
import { COMPOSER, MESSAGE } from './mirror-trials.ts';
import { AGENT, CONSENT, DENIALS, PROMPT, QUESTIONS, REWRITES } from './policy-trials.ts';
import { BYPASS, REQUESTS } from './request-trials.ts';
import { Rig } from './rig.ts';
import { FORM, MODES, STEPS, STOP } from './steering-trials.ts';
import { press, type Faults, type Trial } from './trial.ts';

/** Two qwens run side by side, one on each core. Each trial builds on what those before it have learned. */
const POLICY_TRIALS = [MESSAGE, CONSENT, QUESTIONS, DENIALS, REWRITES, AGENT, PROMPT, BYPASS];
const OTHER_TRIALS = [MESSAGE, REQUESTS, STOP, COMPOSER, FORM, STEPS, MODES];
const STEPS_IN_ALL = new Set([...POLICY_TRIALS, ...OTHER_TRIALS]).size + 1;
/** A new home or a workspace's hook can make qwen ask first. */
const MAX_OPENING_DIALOGS = 3;
/** Our start hook runs beside the workspace's, or not at all. */
const BESIDE_MS = 1000;

export interface Progress {
  build: Build;
  /** Counted from 1. */
  step: number;
  steps: number;
  name: string;
}

/** On whose behalf a probe runs. Only PATH and the place for temporary files are taken from `env`. */
export interface Prober {
  env: Env;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** Resolves to why the rig's qwen is not ready for a message, if it is not. */
async function start(rig: Rig, build: Build, hasWorkspaceHook: boolean): Promise<string | undefined> {
  await rig.launch(build, { hasWorkspaceHook });
  try {
    await rig.until(() => rig.state.ready || rig.has(STARTED));
    if (!(await rig.until(() => rig.state.ready, BESIDE_MS))) return 'The start hook did not run.';
    for (let dialogs = 0; dialogs <= MAX_OPENING_DIALOGS; dialogs++) {
      const kind = await rig.until(({ kind }) => kind !== 'unknown' && kind);
      if (kind !== 'dialog') return kind === 'composer' ? undefined : 'No composer was seen.';
      await press(rig, 'Escape');
      await rig.until(({ kind }) => kind !== 'dialog', BESIDE_MS);
    }
    return 'A dialog stays open.';
  } catch (error) {
    const words = rig.lastScreen;
    if (words === undefined) return messageOf(error);
    if (/Unknown arguments?: .*json-file/.test(words)) return 'It has no --json-file and --input-file.';
    return `It exited with the words "${excerpt(withoutHelp(words), 200)}".`;
  }
}

function attempt(trial: Trial, rig: Rig): Promise<Faults> {
  const failAll = (error: unknown) => Object.fromEntries(trial.abilities.map((ability) => [ability, messageOf(error)]));
  return trial.run(rig).catch(failAll);
}

/** Runs a build against a scripted model, and resolves to what it can do. It leaves no file and no process behind. */
export async function probe(build: Build, { env, signal, onProgress }: Prober): Promise<Proof> {
  const proof: Proof = { dialect: { ...UNPROVED }, faults: {} };
  const announced = new Set<string>();

  function announce(name: string): void {
    if (!announced.has(name)) onProgress?.({ build, step: announced.add(name).size, steps: STEPS_IN_ALL, name });
  }

  function note(faults: Faults): void {
    signal?.throwIfAborted();
    for (const [ability, fault] of Object.entries(faults)) if (fault) proof.faults[ability as Ability] ??= fault;
  }

  async function runAll(trials: Trial[], hasWorkspaceHook: boolean): Promise<void> {
    const rig = new Rig(proof.dialect, env, signal);
    let isDropped;
    try {
      const fault = await start(rig, build, hasWorkspaceHook);
      isDropped = fault !== undefined && rig.has(STARTED) && !rig.state.ready;
      if (!isDropped) note({ start: fault });
      for (const trial of isDropped ? [] : trials) {
        if (lacking(proof, 'mirror').length > 0) break;
        announce(trial.name);
        note(await attempt(trial, rig));
      }
    } finally {
      await rig.close();
    }
    if (!isDropped) return;
    proof.dialect.dropsHooks = true;
    await runAll(trials, false);
  }

  announce('the start');
  const outcomes = await Promise.allSettled([runAll(POLICY_TRIALS, false), runAll(OTHER_TRIALS, true)]);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return proof;
}
