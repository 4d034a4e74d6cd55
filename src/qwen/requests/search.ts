import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Call } from './formats.ts';

export const isSearch = (call: Call | undefined) => call?.tool === 'grep_search';

/**
 * The lines of a search's result, each with the file that it is from. With ripgrep a line starts with its file.
 * Without, a heading names the file, from the folder that was searched or from `folder`, where qwen works.
 */
export function linesOfSearch(result: string, { input }: Call, folder: string): { line: string; file?: string }[] {
  const searched = resolve(folder, typeof input.path === 'string' ? input.path : '');
  const found = new Map<string, string>();
  function locate(name: string): string {
    const places = [searched, folder, dirname(searched)].map((base) => resolve(base, name));
    if (!found.has(name)) found.set(name, places.find((place) => existsSync(place)) ?? resolve(searched, name));
    return found.get(name) ?? name;
  }
  let heading: string | undefined;
  return result.split('\n').map((line, index) => {
    heading = /^File: (.+)/.exec(line)?.[1] ?? (line === '---' ? undefined : heading);
    const name = heading ?? (index > 0 ? /^(.+?):\d+:/.exec(line)?.[1] : undefined);
    return { line, file: name && locate(name) };
  });
}
