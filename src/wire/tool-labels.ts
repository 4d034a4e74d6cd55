import { servedToolOf } from './policy-names.ts';

const TOOL_NAMES: Record<string, string> = {
  run_shell_command: 'Shell',
  read_file: 'Read',
  write_file: 'Write',
  grep_search: 'Search',
  glob: 'Find files',
  list_directory: 'List folder',
  todo_write: 'To-do list',
  web_fetch: 'Fetch',
  agent: 'Sub-agent',
  ask_user_question: 'Questions',
  exit_plan_mode: 'Plan',
  sys_session_create: 'Start a child',
  sys_session_send: 'Message a child',
  sys_session_close: 'Close a child',
  sys_cancel_task: 'Stop a child',
};

/** What a person reads for a tool, in a call's row and in a notice about it. */
export function nameOfTool(called: string): string {
  const tool = servedToolOf(called) ?? called;
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  if (name) return `${name} (${server})`;
  return Object.hasOwn(TOOL_NAMES, tool)
    ? TOOL_NAMES[tool]!
    : tool
        .replace(/^sys_/, '')
        .replaceAll('_', ' ')
        .replace(/^./, (first) => first.toUpperCase());
}
