import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { INSIDE_FILES } from './contract.ts';

/** Turns the speed-ups on. */
export interface SpeedupPlan {
  /** The folder of the build that they are proved on. */
  root: string;
  controlSocket: string;
  inputFile: string;
  hasPolicy: boolean;
  hasBudget: boolean;
}

/** The folder of the qwen whose entry file is `script`. */
export const rootOf = (script: string) => dirname(realpathSync(script));

/** The launch's plan, if it holds for `script`. qwen can restart as another build within a launch. */
export function planFor(folder: string, script = ''): SpeedupPlan | undefined {
  try {
    const plan = JSON.parse(readFileSync(join(folder, INSIDE_FILES.plan), 'utf8')) as SpeedupPlan;
    return plan.root === rootOf(script) ? plan : undefined;
  } catch {
    return undefined;
  }
}
