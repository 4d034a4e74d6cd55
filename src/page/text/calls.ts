import { structuredPatch } from 'diff';
import * as z from 'zod/mini';
import { inWorkspace } from './projects.ts';

const SUBJECT_KEYS = [
  'command',
  'pattern',
  'query',
  'url',
  'file_path',
  'absolute_path',
  'notebook_path',
  'path',
  'description',
  'skill',
  'title',
];
const MAX_DIFF_MS = 200;
const Arguments = z.record(z.string(), z.unknown());

/** A tool call as the transcript shows it. */
export interface CallView {
  /** What the call is about, such as its command or its file. */
  subject: string;
  /** The lines of a unified diff, for a call that changes a file. */
  diff?: string[];
  /** The arguments, for any other call. */
  detail?: string;
}

function inputOf(json: string): z.infer<typeof Arguments> | undefined {
  try {
    return Arguments.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

const withLastNewline = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
const marked = (mark: string, text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => mark + line);

/** An edit holds only a piece of its file, so the hunks have no line numbers. */
function diffOf(before: string, after: string): string[] {
  const [from, to] = [withLastNewline(before), withLastNewline(after)];
  const patch = from && structuredPatch('', '', from, to, '', '', { context: 3, timeout: MAX_DIFF_MS });
  if (!patch) return [...marked('-', from), ...marked('+', to)];
  return patch.hunks.flatMap(({ lines }, index) => (index > 0 ? ['@@', ...lines] : lines));
}

export function viewOfCall(tool: string, json: string, workspace: string): CallView {
  const input = inputOf(json);
  if (!input) return { subject: '', detail: json };
  const named = SUBJECT_KEYS.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  const subject = inWorkspace(named, workspace);
  const { old_string, new_string, content, command, directory } = input;
  if (tool === 'edit' && typeof old_string === 'string' && typeof new_string === 'string')
    return { subject, diff: diffOf(old_string, new_string) };
  if (tool === 'write_file' && typeof content === 'string') return { subject, diff: diffOf('', content) };
  if (tool === 'run_shell_command' && typeof command === 'string')
    return { subject, detail: `${typeof directory === 'string' && directory ? `${directory} ` : ''}$ ${command}` };
  return { subject, detail: JSON.stringify(input, null, 2) };
}

export function tallyOf(diff: string[]) {
  const linesWith = (mark: string) => diff.filter((line) => line.startsWith(mark)).length;
  return { added: linesWith('+'), removed: linesWith('-') };
}
