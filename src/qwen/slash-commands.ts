import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Surroundings } from '../base/environment.ts';
import { qwenHome } from './history/folders.ts';

/** The commands of qwen 0.24.4, but for `rewind`, which it ignores unless it is typed at the terminal. */
const OWN = {
  advisor: 'Get a second opinion',
  agents: 'Manage sub-agents',
  'approval-mode': 'Change the approval mode',
  arena: 'Let several models compete on a task',
  auth: 'Sign in to a model provider',
  branch: 'Go on in a copy of this chat',
  btw: 'Ask a side question',
  bug: 'Report a bug in qwen',
  cd: 'Move to another folder',
  clear: 'Begin a new chat',
  compress: 'Replace the history with a summary',
  'compress-fast': 'Shorten the history without a model call',
  config: 'Read or change one setting',
  context: 'Show what fills the context',
  copy: 'Copy the last reply at the terminal',
  curator: 'Look after learned skills',
  delete: 'Delete an earlier chat',
  diff: 'Show the uncommitted changes',
  directory: 'Add or list workspace folders',
  docs: "Open qwen's manual",
  doctor: "Check qwen's set-up",
  dream: 'Tidy the memory',
  editor: 'Choose an editor',
  effort: 'Set how hard the model thinks',
  export: 'Save the chat to a file',
  extensions: 'Manage extensions',
  forget: 'Remove something from the memory',
  fork: 'Hand a task to a background copy',
  goal: 'Set a goal to work towards',
  help: 'List commands and keys',
  history: 'Fold or unfold the history',
  hooks: 'List hooks',
  'import-config': "Take over another agent's settings",
  init: 'Write a QWEN.md for this project',
  insight: 'Make a report on past chats',
  language: 'Choose a language',
  learn: 'Make a skill from a source',
  mcp: 'Manage MCP servers',
  memory: 'Open the memory',
  model: 'Choose a model',
  'output-style': 'Choose how replies are written',
  permissions: 'Manage what is allowed',
  plan: 'Enter or leave plan mode',
  quit: 'End the session',
  recap: 'Sum up the chat in a line',
  'reload-plugins': 'Load extensions again',
  remember: 'Add something to the memory',
  rename: 'Give the chat a title',
  resume: 'Go on with an earlier chat',
  settings: 'Open the settings',
  skills: 'List skills',
  stats: 'Show usage figures',
  status: 'Show the version and the set-up',
  summary: 'Save a summary of the project',
  tasks: 'List background tasks',
  theme: 'Choose a theme',
  tools: 'List tools',
  trust: 'Say whether this folder is trusted',
  vim: 'Turn vim keys on or off',
};

/** A file `git/commit.md` is the command `git:commit`. */
function namesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap(
    (path) => /^(\S+)\.(?:md|toml)$/.exec(path)?.[1]?.replaceAll('/', ':') ?? [],
  );
}

/** qwen's own slash commands, and those in the user's and the project's `commands` folders. */
export function commandsOf({ workspace, env }: Surroundings) {
  const described = (folder: string, words: string) =>
    namesIn(join(folder, 'commands')).map((name) => [name, words] as const);
  const all = new Map([
    ...Object.entries(OWN),
    ...described(qwenHome(workspace, env), 'Your command'),
    ...described(join(workspace, '.qwen'), "This project's command"),
  ]);
  return [...all].map(([name, description]) => ({ name, description }));
}
