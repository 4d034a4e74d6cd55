// What a person's earlier word does not reach: the calls that no grant covers, and the files that always need a yes.
import { isAbsolute, relative, resolve } from 'node:path';
import { configRoot, stateRoot, type Surroundings } from '../base/environment.ts';
import { destinationOf, filesAt, isWithin, pathsIn } from '../base/paths.ts';
import { isDialogTool } from '../core/consent/decisions.ts';
import type { Cover, ToolInput } from '../core/values.ts';
import { qwenHome } from '../qwen/history/folders.ts';
import { takesPaths } from '../wire/policy-names.ts';

const COMMAND_TOOLS = ['run_shell_command', 'monitor'];
const EDITING_TOOLS = ['edit', 'write_file', 'notebook_edit'];
/** git runs what is in its folder, and qwen takes its hooks, servers and provider from these. */
const SETTINGS = /(^|\/)(\.git|\.qwen|\.mcp\.json|\.env)(\/|$)/i;

interface Call {
  tool: string;
  input: ToolInput;
}

const liesIn = (folders: string[], file: string) => folders.some((folder) => isWithin(file, destinationOf(folder)));

/** Whether a path leads into omni-qwen's state or configuration. */
export function isOurs(path: string, surroundings: Surroundings): boolean {
  const folders = [stateRoot(surroundings.env), configRoot(surroundings.env)];
  return filesAt(path, surroundings).some((file) => liesIn(folders, file));
}

/** What to ask a person before this call, in any approval mode. Undefined if it leaves omni-qwen's files alone. */
export function questionOn({ tool, input }: Call, surroundings: Surroundings): string | undefined {
  return takesPaths(tool) && pathsIn(input).some(([, path]) => isOurs(path, surroundings))
    ? "This is in omni-qwen's own state or configuration, which holds the rules and the keys to every session."
    : undefined;
}

function isOrdinaryFile(path: string, surroundings: Surroundings): boolean {
  const { workspace, env } = surroundings;
  const root = destinationOf(workspace);
  const home = destinationOf(qwenHome(workspace, env));
  const isOrdinary = (file: string) =>
    isWithin(file, root) && !SETTINGS.test(relative(root, file)) && (isWithin(root, home) || !isWithin(file, home));
  // A link named .git is as much of a way in as a link to that folder.
  const isNamedSo = SETTINGS.test(relative(workspace, path));
  return isAbsolute(path) && !isNamedSo && filesAt(path, surroundings).every(isOrdinary);
}

/** What a grant for this call would cover. Undefined for a call that must be asked about each time. */
export function coverOf(call: Call, surroundings: Surroundings): Cover | undefined {
  const { tool, input } = call;
  const { workspace } = surroundings;
  if (isDialogTool(tool) || questionOn(call, surroundings)) return undefined;
  if (EDITING_TOOLS.includes(tool)) {
    const paths = pathsIn(input);
    const isCovered = paths.length > 0 && paths.every(([, path]) => isOrdinaryFile(path, surroundings));
    return isCovered ? { kind: 'edits', folder: workspace } : undefined;
  }
  if (!COMMAND_TOOLS.includes(tool)) return { kind: 'tool', tool };
  const { command, directory = '' } = input;
  if (typeof command !== 'string' || typeof directory !== 'string') return undefined;
  return { kind: 'command', tool, command, folder: resolve(workspace, directory) };
}
