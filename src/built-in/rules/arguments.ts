import { posix } from 'node:path';

/**
 * The arguments of qwen 0.24.4's common tools, by the name for policies. `target` has those that say what
 * is executed or touched: the first of them that a call gives counts.
 */
const TOOLS = new Map(
  Object.entries({
    Bash: { target: ['command'], rest: 'description directory is_background timeout max_events idle_timeout_ms' },
    Read: { target: ['file_path', 'absolute_path'], rest: 'offset limit pages' },
    Write: { target: ['file_path'], rest: 'content record_as_artifact' },
    Edit: { target: ['file_path'], rest: 'old_string new_string replace_all' },
    NotebookEdit: { target: ['notebook_path'], rest: 'cell_id new_source cell_type edit_mode' },
    Grep: { target: ['path', 'glob'], rest: 'pattern limit' },
    Glob: { target: ['path', 'pattern'], rest: 'ignore file_filtering_options' },
    Skill: { target: ['skill'], rest: 'args' },
    web_fetch: { target: ['url'], rest: 'prompt format' },
    web_search: { target: ['query'], rest: '' },
    exec: { target: ['source'], rest: '' },
    read_mcp_resource: { target: ['uri'], rest: 'server_name' },
    zoom_image: { target: ['file_path'], rest: 'x1 y1 x2 y2' },
    display_image: { target: ['file_path'], rest: '' },
    artifact: { target: ['file_path'], rest: 'title' },
  }),
);
/** For any other tool: names under which a model writes what it likes. */
const PROSE = /^(body|comment|content|description|explanation|message|notes?|prompt|reason|summary|text|title)$/i;

export type Arguments = Record<string, unknown>;

/** The target comes first. Undefined for a tool whose arguments are not known. */
export function argumentsOf(tool: string): string[] | undefined {
  const known = TOOLS.get(tool);
  return known && [...known.target, ...known.rest.split(' ').filter(Boolean)];
}

/** Each text in a value. With `scalars`, numbers and booleans count as their text. */
export function textsIn(value: unknown, scalars = false): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value === 'number' || typeof value === 'boolean') return scalars ? [String(value)] : [];
  return typeof value === 'object' && value ? Object.values(value).flatMap((inner) => textsIn(inner, scalars)) : [];
}

/** An argument's texts. A path is tidied, so that `docs/../.env` is not in `docs/`, and `a//b` is `a/b`. */
export function resolvedTexts(input: Arguments, name: string): string[] {
  const texts = Object.hasOwn(input, name) ? textsIn(input[name], true) : [];
  const isPath = /(path|directory)s?$/i.test(name);
  return texts.map((text) => (isPath && /^(?!\w+:\/\/).*\//.test(text) ? posix.normalize(text) : text));
}

/** What a call executes or touches. */
export function targetsOf(tool: string, input: Arguments): string[] {
  const given = TOOLS.get(tool)?.target.filter((name) => input[name]);
  const names = given?.slice(0, 1) ?? Object.keys(input).filter((name) => !PROSE.test(name));
  return names.filter((name) => textsIn(input[name]).length > 0).flatMap((name) => resolvedTexts(input, name));
}
