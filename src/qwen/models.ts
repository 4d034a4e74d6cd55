import * as z from 'zod';
import type { Surroundings } from '../base/environment.ts';
import { settingsLayers } from './layers.ts';

const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

/** `/model` would take a further word for a prompt, and a leading dash for an option. */
const Model = z
  .looseObject({ id: z.string().regex(/^[^\s\p{Cc}-][^\s\p{Cc}]*$/u) })
  .refine(({ fastOnly, voiceOnly, imageOnly, visionOnly }) => !(fastOnly || voiceOnly || imageOnly || visionOnly));

const ModelSettings = z.object({
  modelProviders: lenient(z.record(z.string(), z.array(lenient(Model)).catch([]))),
  providerProtocol: lenient(z.record(z.string(), z.string())),
  security: lenient(z.object({ auth: z.object({ selectedType: z.string() }) })),
});

const PROTOCOLS = ['openai', 'anthropic', 'gemini', 'vertex-ai'];

/** The models that qwen 0.24.4 offers, by name, each with the argument that makes `/model` choose it. */
export function offeredModels(surroundings: Surroundings): Map<string, string> {
  const layers = settingsLayers(ModelSettings, surroundings);
  const providers = layers.find((layer) => layer.modelProviders)?.modelProviders ?? {};
  const protocols = layers.find((layer) => layer.providerProtocol)?.providerProtocol ?? {};
  const signedIn = layers.find((layer) => layer.security)?.security?.auth.selectedType ?? 'openai';
  const offered = new Map<string, string>();
  for (const [provider, models] of Object.entries(providers)) {
    const protocol = protocols[provider] ?? provider;
    if (protocol !== signedIn && !PROTOCOLS.includes(protocol)) continue;
    for (const { id } of models.filter((model) => model !== undefined)) {
      if (protocol === signedIn) offered.set(id, id);
      else if (!offered.has(id)) offered.set(id, `${id}(${protocol})`);
    }
  }
  return offered;
}
