import type { Subject } from '../session/events.ts';
import { HARNESS } from '../wire/api.ts';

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

/** The event that asks the server's policies about a subject. */
export function policyEventOf({ phase, tool, input }: Subject, model: string | null, result?: string): object {
  const envelope = { target: '', context: { harness: HARNESS, model: model ?? undefined } };
  const call = { name: POLICY_NAMES.get(tool) ?? tool, arguments: input };
  if (phase === 'prompt') return { ...envelope, type: 'PHASE_REQUEST', data: input };
  if (phase === 'tool_call') return { ...envelope, type: 'PHASE_TOOL_CALL', data: call };
  return { ...envelope, type: 'PHASE_TOOL_RESULT', data: { result }, request_data: call };
}
