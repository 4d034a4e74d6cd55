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

export function policyName(tool: string): string {
  return POLICY_NAMES.get(tool) ?? tool;
}
