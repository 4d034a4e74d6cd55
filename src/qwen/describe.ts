import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { createPatch, FILE_HEADERS_ONLY } from 'diff';
import * as z from 'zod';
import { readText } from '../base/files.ts';
import type { CallDescription } from '../session/approvals.ts';
import type { ToolInput } from '../session/values.ts';

const MAX_DIFFED_BYTES = 2 * 1024 * 1024;

const Shell = z.object({ command: z.string(), directory: z.string().optional() });
const Write = z.object({ file_path: z.string(), content: z.string() });
const Edit = z.object({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

/** A tool call as a person needs to see it to approve it: the command, or the file and its diff. */
export function describeCall(tool: string, input: ToolInput, workspace: string): CallDescription {
  if (typeof input.plan === 'string' && tool === 'exit_plan_mode')
    return { summary: 'qwen wants to go ahead with this plan', detail: input.plan };
  if (tool === 'ask_user_question') return { summary: 'qwen has questions', detail: '' };

  const shell = tool === 'run_shell_command' && Shell.safeParse(input).data;
  if (shell)
    return {
      summary: `qwen wants to run a command${shell.directory ? ` in ${shell.directory}` : ''}`,
      detail: shell.command,
    };

  const write = tool === 'write_file' && Write.safeParse(input).data;
  if (write) {
    const before = currentText(resolve(workspace, write.file_path));
    const hidden = before === undefined && existsSync(resolve(workspace, write.file_path));
    return {
      summary: `qwen wants to write ${write.file_path}${hidden ? ', replacing content that cannot be shown' : ''}`,
      detail: diff(write.file_path, before ?? '', write.content),
    };
  }

  const edit = tool === 'edit' && Edit.safeParse(input).data;
  if (edit) {
    const current = currentText(resolve(workspace, edit.file_path));
    const before = edit.old_string && current?.includes(edit.old_string) ? current : edit.old_string;
    const after = before[edit.replace_all ? 'replaceAll' : 'replace'](edit.old_string, () => edit.new_string);
    return { summary: `qwen wants to edit ${edit.file_path}`, detail: diff(edit.file_path, before, after) };
  }
  return { summary: `qwen wants to use ${tool}`, detail: JSON.stringify(input, null, 2) };
}

function currentText(path: string): string | undefined {
  try {
    const found = statSync(path);
    return found.isFile() && found.size <= MAX_DIFFED_BYTES ? readText(path) : undefined;
  } catch {
    return undefined;
  }
}

function diff(path: string, before: string, after: string): string {
  const options = { context: 3, timeout: 500, headerOptions: FILE_HEADERS_ONLY };
  return createPatch(path, before, after, undefined, undefined, options) ?? after;
}
