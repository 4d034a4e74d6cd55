// Node loads this file into `qwen --version`. It tells where the qwen behind a link, a wrapper or an update lies.
import { createHash } from 'node:crypto';
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { LOCATED } from './contract.ts';
import { quietly } from './files.ts';
import { rootOf } from './plan.ts';

export interface Located {
  root: string;
  node: string;
  /** qwen's launcher, and the folder in which it keeps the updates that it has fetched. */
  launcher?: { path: string; updates: string };
}

/** The launcher leaves its choice in this variable. */
function chosenByLauncher(): Omit<Located, 'node'> | undefined {
  const pin = JSON.parse(process.env.QWEN_CODE_MANAGED_NPM_PIN ?? '{}') as Record<string, string | undefined>;
  const { bootstrap: path, updateRoot, version } = pin;
  if (!path || !updateRoot || rootOf(path) !== rootOf(process.argv[1] ?? '')) return undefined;
  const updates = join(updateRoot, createHash('sha256').update(path).digest('hex').slice(0, 16));
  const root = version ? join(updates, 'versions', version, 'node_modules/@qwen-code/qwen-code') : rootOf(path);
  return { root, launcher: { path, updates } };
}

function tell(): void {
  const located: Located = { root: rootOf(process.argv[1] ?? ''), ...chosenByLauncher(), node: process.execPath };
  writeSync(1, `\n${LOCATED}${JSON.stringify(located)}\n`);
}

process.on('exit', () => quietly(tell));
// Without a launcher, qwen would load all of itself to print its version.
if (process.argv[1]?.endsWith('/@qwen-code/qwen-code/cli.js')) process.exit(0);
