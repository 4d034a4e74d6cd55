import { followLines } from './files.ts';

const OUR_OPTION = /--require "(?:\\.|[^"\\])*\/guard\.cjs" ?/g;

/** Gives the commands that qwen runs the user's own value. */
export function restoreNodeOptions(env: NodeJS.ProcessEnv): void {
  const own = env.NODE_OPTIONS?.replace(OUR_OPTION, '');
  if (own) env.NODE_OPTIONS = own;
  else delete env.NODE_OPTIONS;
}

/** Applies the variables of each new login, which nothing outside a process can do. A null unsets its variable. */
export function followVariables(file: string, env: NodeJS.ProcessEnv): void {
  followLines<Record<string, string | null>>(file, (lines) => {
    for (const [name, value] of lines.flatMap((line) => Object.entries(line))) {
      if (value === null) delete env[name];
      else env[name] = value;
    }
  });
}
