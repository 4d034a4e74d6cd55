import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expandHome, type Surroundings } from './environment.ts';

const MAX_LINKS = 40;
const PATH_ARGUMENTS = ['file_path', 'absolute_path', 'notebook_path', 'path'];

/** Where the system ends up at an absolute path, also if nothing is there yet or a link leads nowhere. */
export function destinationOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const place = join(destinationOf(dirname(path), links), basename(path));
  try {
    if (links === MAX_LINKS || !lstatSync(place).isSymbolicLink()) return place;
    return destinationOf(resolve(dirname(place), readlinkSync(place)), links + 1);
  } catch {
    return place;
  }
}

/** The files that a path can mean. A ".." after a link leads elsewhere for a program that tidies the path first. */
export function filesAt(path: string, { workspace, env }: Surroundings): string[] {
  const expanded = expandHome(path, env);
  const whole = isAbsolute(expanded) ? expanded : `${workspace}/${expanded}`;
  return [...new Set([destinationOf(whole), destinationOf(resolve(whole))])];
}

/** The arguments of a file tool that name a file or a folder. A tool reads one of them, but a call can have several. */
export function pathsIn(input: Record<string, unknown>): [name: string, path: string][] {
  return PATH_ARGUMENTS.flatMap((name) => {
    const path = input[name];
    return typeof path === 'string' && path ? [[name, path] satisfies [string, string]] : [];
  });
}

/** A file tool's arguments in each spelling of their paths: the true one first, and the given one last. */
export function spellingsOf<Input extends Record<string, unknown>>(input: Input, surroundings: Surroundings): Input[] {
  const files = pathsIn(input).map(([name, path]) => [name, filesAt(path, surroundings)] as const);
  const spelled = (at: number) => ({ ...input, ...Object.fromEntries(files.map(([name, all]) => [name, all.at(at)])) });
  const all = [spelled(0), spelled(-1), input];
  return all.filter((one, index) => !all.slice(0, index).some((earlier) => isDeepStrictEqual(earlier, one)));
}

/** Whether a path is that folder, or lies below it. */
export const isWithin = (path: string, folder: string) => !/^\.\.(\/|$)/.test(relative(folder, path));
