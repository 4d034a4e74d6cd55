/** The names under which Omnigent's stock policies know these tools. docs/policy.md repeats the table. */
const POLICY_NAMES = new Map([
  ['run_shell_command', 'Bash'],
  ['monitor', 'Bash'],
  ['read_file', 'Read'],
  ['write_file', 'Write'],
  ['edit', 'Edit'],
  ['notebook_edit', 'NotebookEdit'],
  ['grep_search', 'Grep'],
  ['glob', 'Glob'],
  ['list_directory', 'Glob'],
  ['skill', 'Skill'],
]);

/** Stands for a tool where a policy is asked about a text that qwen has written or gathered itself. */
export const CONTEXT = 'context';

/** The MCP server through which the daemon serves tools. Omnigent's policies and prompts know it by this name. */
export const TOOL_SERVER = 'omnigent';
export const SERVED_PREFIX = `mcp__${TOOL_SERVER}__`;
export const RESULT_TOOL = 'structured_output';
export const SERVED_TOOLS = [
  ...(['sys_session_list', 'sys_session_get_info', 'sys_session_get_history', 'sys_session_rename'] as const),
  ...(['sys_session_create', 'sys_session_send', 'sys_cancel_task', 'sys_session_close'] as const),
  ...([
    'sys_scheduled_task_create',
    'sys_scheduled_task_list',
    'sys_scheduled_task_update',
    'sys_scheduled_task_delete',
  ] as const),
  ...(['list_comments', 'update_comment', RESULT_TOOL] as const),
];
export type ServedTool = (typeof SERVED_TOOLS)[number];

/** From the name that qwen gives one of those tools. Undefined for any other tool. */
export const servedToolOf = (tool: string) => SERVED_TOOLS.find((name) => tool === SERVED_PREFIX + name);

/** Omnigent's guards miss a served tool under its prefixed name. */
export function policyName(tool: string): string {
  return POLICY_NAMES.get(tool) ?? servedToolOf(tool) ?? tool;
}

/** Whether a path among a tool's arguments is one of this machine's. An MCP server may mean anything by it. */
export const takesPaths = (tool: string) => !tool.startsWith('mcp__');
