import { isNode, LineCounter, parseDocument, visit } from 'yaml';
import type * as z from 'zod';
import { Failure, messageOf } from './failure.ts';
import { readText } from './files.ts';

/** The likely cause of an error in a line that looks right. */
function unseenIn(line: string): string {
  if (line.includes('\u00a0')) return ' The line has a no-break space; type a plain one.';
  return /^ *\t/.test(line) ? ' The line is indented with a tab; use spaces.' : '';
}

/**
 * A YAML file that a user wrote. `schema` gets numbers and booleans as the text that was typed, and a missing or
 * empty file as undefined. A mistake is thrown with its line and `hint`.
 */
export function readYamlFile<T>(path: string, schema: z.ZodType<T>, hint: string) {
  const lineCounter = new LineCounter();
  // The parser takes no lone CR for a line's end, so one comment would swallow the whole file.
  const source = (readText(path) ?? '').replaceAll(/\r\n?/g, '\n');
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line || 1;
  const broken = (line: number, cause: string) =>
    new Failure('bad_file', `${path}:${line}: ${cause}.${unseenIn(source.split('\n')[line - 1] ?? '')}`, hint);
  const lineOf = (keys: PropertyKey[]): number => {
    const node = document.getIn(keys, true);
    return isNode(node) ? lineAt(node.range?.[0] ?? 0) : keys.length > 0 ? lineOf(keys.slice(0, -1)) : 1;
  };

  const garbled = source.indexOf('\ufffd');
  if (garbled >= 0)
    throw broken(
      lineAt(garbled),
      'This is not UTF-8, but another encoding such as Latin-1 or UTF-16; save the file as UTF-8',
    );
  const [problem] = [...document.errors, ...document.warnings];
  const advice = problem?.code === 'BAD_DQ_ESCAPE' ? '; put a pattern in single quotes' : '';
  if (problem) throw broken(lineAt(problem.pos[0]), `${problem.message}${advice}`);
  // YAML would read `pattern: 0777` as the number 777.
  visit(document, {
    Scalar(_key, scalar) {
      if (['number', 'boolean'].includes(typeof scalar.value)) scalar.value = scalar.source;
    },
  });
  let written: unknown;
  try {
    written = document.toJS() ?? undefined;
  } catch (error) {
    throw broken(
      lineAt(source.search(/(?<=:\s+)\*/)),
      `${messageOf(error)}; put quotes around text that starts with *`,
    );
  }
  const parsed = schema.safeParse(written);
  if (parsed.success) return { value: parsed.data, lineOf };
  const issue = parsed.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? parsed.error.issues[0];
  const keys = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const name = keys.findLast((key) => typeof key === 'string');
  throw broken(lineOf(keys), `${name ? `${name}: ` : ''}${issue?.message}`);
}
