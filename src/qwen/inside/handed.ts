// qwen treats a message that the daemon hands it like a typed one. These undo two effects that its sender did not ask for.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSIDE_FILES } from './contract.ts';
import { clientOf, wrapOnce, type Services } from './services.ts';

const MODEL_SETTINGS = ['model.name', 'model.baseUrl', 'security.auth.selectedType'];

/** The texts of the messages in flight. */
export function handedTexts(folder: string): string[] {
  try {
    return JSON.parse(readFileSync(join(folder, INSIDE_FILES.handed), 'utf8')) as string[];
  } catch {
    return [];
  }
}

/** qwen saves a `/model` in the user's settings. One from the web or a script is for this session alone. */
export function keepModelToSession({ settings }: Services, folder: string): void {
  const isHanded = () => handedTexts(folder).some((text) => /^\s*\/model\s+[^\s-]\S*\s*$/.test(text));
  wrapOnce(
    settings,
    'setValue',
    (args, call) => (MODEL_SETTINGS.includes(String(args[1])) && isHanded()) || call(args),
  );
}

/** In a prompt that names a file, qwen puts a space before every other `@` too, as in `lodash @4`. */
export function withOwnWords(prompt: string, written: string): string {
  const joined = new Set(written.split(/\s/).filter((word) => word.includes('@', 1)));
  return [...joined].reduce((text, word) => text.replaceAll(word.replaceAll(/(?<=[^\\])@/g, ' @'), () => word), prompt);
}

export function keepOwnWords({ config }: Services, folder: string): void {
  wrapOnce(clientOf(config), 'sendMessageStream', ([request, ...rest], call) => {
    const [first, ...others] = Array.isArray(request) ? (request as { text?: unknown }[]) : [];
    if (typeof first?.text !== 'string' || !first.text.includes(' @')) return call([request, ...rest]);
    return call([[{ ...first, text: handedTexts(folder).reduce(withOwnWords, first.text) }, ...others], ...rest]);
  });
}
