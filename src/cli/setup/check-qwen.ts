import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import { homeOf } from '../../base/environment.ts';
import { readText } from '../../base/files.ts';
import { holdsPolicy } from '../../qwen/dialects/abilities.ts';
import { qwenHome } from '../../qwen/history/folders.ts';
import { compatibilityOf, proveInstalled } from '../../qwen/launch/compatibility.ts';
import { refuseOwnSandbox } from '../../qwen/launch/user-settings.ts';
import { lastGoodBuild } from '../../qwen/probe/fallback.ts';
import { ProofStore } from '../../qwen/probe/store.ts';
import { readSettings } from '../../qwen/settings.ts';
import { INSTALL } from '../../qwen/dialects/known.ts';
import type { Caller } from '../../lifecycle/caller.ts';
import { asProber, configuredQwen } from '../../lifecycle/start/programs.ts';
import { fail, ok, warn, type Finding } from './check.ts';

const AuthSettings = z.object({ security: z.object({ auth: z.object({ selectedType: z.string() }) }) });

/** The variables from which qwen infers a provider when its settings choose none. */
const PROVIDER_VARIABLES = [
  ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'OPENAI_MODEL'],
  ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'QWEN_MODEL'],
  ['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', 'ANTHROPIC_MODEL'],
  ['GEMINI_API_KEY', 'GEMINI_MODEL'],
  ['GOOGLE_API_KEY', 'GOOGLE_MODEL'],
  ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_MODEL'],
  ['QWEN_OAUTH'],
];

export async function checkQwen(caller: Caller): Promise<Finding> {
  const qwen = await configuredQwen(caller);
  const { build, proof } = await proveInstalled(qwen, asProber(caller));
  const { ungoverned, basic, note } = compatibilityOf(build ?? qwen, proof, caller);
  const last = ungoverned && build && !holdsPolicy(proof) && lastGoodBuild(qwen, new ProofStore(caller.env));
  if (last)
    return warn(`${ungoverned} Sessions run the qwen in ${last.build.root} instead.`, `For a tested one: ${INSTALL}`);
  if (ungoverned)
    return fail(
      `${ungoverned} It runs only with --policy off${basic ? ', in basic mode' : ''}.`,
      `For a tested one: ${INSTALL}`,
    );
  refuseOwnSandbox(caller);
  return note ? warn(note, `For all features: ${INSTALL}`) : ok(`${qwen.version} (${qwen.program})`);
}

/** Only looks for a chosen provider. Trying its key would cost a call to the model. */
export function checkQwenSignIn({ workspace, env }: Caller): Finding {
  const home = qwenHome(workspace, env);
  for (const path of [join(workspace, '.qwen/settings.json'), join(home, 'settings.json')]) {
    const chosen = AuthSettings.safeParse(readSettings(path)).data?.security.auth.selectedType;
    if (chosen) return ok(`${chosen}, chosen in ${path}`);
  }
  const dotEnv = ['.qwen/.env', '.env', join(home, '.env'), join(homeOf(env), '.env')]
    .map((path) => readDotEnv(resolve(workspace, path)))
    .find(Boolean);
  const variables: NodeJS.ProcessEnv = { ...parseEnv(dotEnv ?? ''), ...env };
  const found = PROVIDER_VARIABLES.find((names) => names.every((name) => variables[name]));
  if (found) return ok(`by ${found.join(', ')}`);
  return warn('No model provider is chosen, so qwen will ask for one.', 'Run `qwen` once and sign in.');
}

/** `.env` is also a common name for a Python environment's folder. */
function readDotEnv(path: string): string | undefined {
  try {
    return readText(path);
  } catch {
    return undefined;
  }
}
