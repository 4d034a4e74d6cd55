// The variables from which qwen takes its provider. A session keeps a digest of each, and so knows them again.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import type { Env, Surroundings } from '../../base/environment.ts';
import { readText } from '../../base/files.ts';
import { withUserVariables } from '../history/folders.ts';
import { settingsLayers } from '../layers.ts';
import { withoutOption } from './args.ts';

/** By name, for those that were set. */
export type ProviderDigests = Record<string, string>;

interface Names {
  /** These say where a history is sent. */
  addresses: string[];
  others: string[];
}

const OPENAI = { addresses: ['OPENAI_BASE_URL'], others: ['OPENAI_API_KEY', 'OPENAI_MODEL'] };
const BY_AUTH_TYPE: Record<string, Names> = {
  openai: OPENAI,
  'openai-responses': OPENAI,
  anthropic: { addresses: ['ANTHROPIC_BASE_URL'], others: ['ANTHROPIC_API_KEY', 'ANTHROPIC_MODEL'] },
  gemini: { addresses: ['GOOGLE_GEMINI_BASE_URL'], others: ['GEMINI_API_KEY', 'GEMINI_MODEL'] },
  'vertex-ai': {
    addresses: ['GOOGLE_VERTEX_BASE_URL', 'GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION'],
    others: ['GOOGLE_API_KEY', 'GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_MODEL'],
  },
  'qwen-oauth': { addresses: [], others: [] },
};

const text = z.string().optional().catch(undefined);
const Endpoint = z.object({ baseUrl: text, apiKey: text, envKey: text, selectedType: text }).catch({});
const ProviderSettings = z.object({
  modelProviders: z.record(z.string(), z.array(Endpoint).catch([])).catch({}),
  security: z.object({ auth: Endpoint }).catch({ auth: {} }),
});

const variablesIn = (setting = '') => [...setting.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);

export function providerNames(args: string[], surroundings: Surroundings): Names {
  const layers = settingsLayers(ProviderSettings, surroundings);
  const endpoints = layers.flatMap(({ security, modelProviders }) => [
    security.auth,
    ...Object.values(modelProviders).flat(),
  ]);
  const type = withoutOption('auth-type', args).value ?? endpoints.find((one) => one.selectedType)?.selectedType;
  // With no type named, qwen takes the one whose variables are set.
  const own = BY_AUTH_TYPE[type ?? ''];
  const families = own ? [own] : Object.values(BY_AUTH_TYPE);
  const addresses = [
    ...families.flatMap((one) => one.addresses),
    ...endpoints.flatMap((one) => variablesIn(one.baseUrl)),
  ];
  const keys = endpoints.flatMap(({ envKey, apiKey }) => [...(envKey ? [envKey] : []), ...variablesIn(apiKey)]);
  return {
    addresses: [...new Set(addresses)],
    others: [...families.flatMap((one) => one.others), ...keys, 'QWEN_HOME'],
  };
}

const digestOf = (name: string, { [name]: value }: Env) =>
  value ? createHash('sha256').update(`${name}=${value}`).digest('hex') : undefined;

export function providerDigests(args: string[], surroundings: Surroundings): ProviderDigests {
  const { addresses, others } = providerNames(args, surroundings);
  const pairs = [...addresses, ...others].map((name) => [name, digestOf(name, surroundings.env)]);
  return Object.fromEntries(pairs.filter(([, digest]) => digest)) as ProviderDigests;
}

/** What qwen's .env files give a variable that the environment does not set. */
function fromFiles({ workspace, env: { HOME, QWEN_HOME } }: Surroundings): Env {
  const own = ['.env', '.qwen/.env'].map((name) => parseEnv(readText(join(workspace, name)) ?? ''));
  return Object.assign(withUserVariables(workspace, { HOME, QWEN_HOME }), ...own) as Env;
}

/** The variables by which these surroundings would send a history elsewhere than those of `known` did. */
export function changedAddresses(known: ProviderDigests, args: string[], surroundings: Surroundings): string[] {
  const files = fromFiles(surroundings);
  const differs = (name: string) =>
    (known[name] ?? digestOf(name, files)) !== (digestOf(name, surroundings.env) ?? digestOf(name, files));
  return providerNames(args, surroundings).addresses.filter(differs);
}

/**
 * The environment with the very provider of `known`, and the names whose values are nowhere to be had. A value is taken
 * from qwen's files or from `others` only if it has the known digest, so none is another session's choice.
 */
export function withProvider(known: ProviderDigests, args: string[], surroundings: Surroundings, others: Env[]) {
  const { addresses, others: keys } = providerNames(args, surroundings);
  const sources = [surroundings.env, fromFiles(surroundings), ...others];
  const env = { ...surroundings.env };
  for (const name of [...addresses, ...keys]) delete env[name];
  for (const [name, digest] of Object.entries(known))
    env[name] = sources.find((source) => digestOf(name, source) === digest)?.[name];
  return { env, missing: Object.keys(known).filter((name) => !env[name]) };
}
