// Which of qwen's calls can change files.
import type { Surroundings } from '../base/environment.ts';
import { filesAt, pathsIn } from '../base/paths.ts';
import type { ToolInput } from '../core/values.ts';

const EDITING = ['edit', 'write_file', 'notebook_edit'];

/** A tool that is not named here may write anything. A sub-agent's calls, and a child's, count by themselves. */
const WRITING_NOTHING = new RegExp(
  `^(${[
    'read_file|zoom_image|display_image|grep_search|glob|list_directory|lsp|web_fetch|web_search|read_mcp_resource',
    'todo_write|save_memory|ask_user_question|structured_output|report_findings|tool_search|skill',
    'agent|list_agents|send_message|(enter|exit)_(plan_mode|worktree)|(cron|task|team)_\\w+|\\w+_goal|mcp__omnigent__\\w+',
  ].join('|')})$`,
);

const MAX_WORDS = 1000;
/** A lone `&`, which is no part of `&&` or of a redirection. */
const IN_BACKGROUND = /(?<![&>|<])&(?![&>])/;

export const canWrite = (tool: string) => !WRITING_NOTHING.test(tool);

/** What a call that can write may reach: one `file`, or with none, any. One that `lingers` goes on after its result. */
export function reachOf(tool: string, input: ToolInput, surroundings: Surroundings) {
  const named = EDITING.includes(tool) ? pathsIn(input).flatMap(([, path]) => filesAt(path, surroundings)) : [];
  const file = new Set(named).size === 1 ? named[0] : undefined;
  const command = typeof input.command === 'string' ? input.command : undefined;
  return {
    file,
    words: file ? '' : (command ?? JSON.stringify(input)).slice(0, MAX_WORDS),
    lingers: tool === 'monitor' || input.is_background === true || IN_BACKGROUND.test(command ?? ''),
  };
}
