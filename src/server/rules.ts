import { isNode, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { Failure, messageOf } from '../base/failure.ts';
import { readText } from '../base/files.ts';
import { policyName } from '../wire/policy-names.ts';

const word = <Words extends [string, ...string[]]>(...words: Words) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));
/** YAML reads `pattern: 777` as a number. */
const text = z.union([z.string(), z.number().transform(String)], 'Expected text');

const Pattern = text.transform((source, context) => {
  try {
    return new RegExp(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

/** A name that no tool can have would make its rule do nothing, unnoticed. */
const ToolName = z
  .string()
  .trim()
  .regex(/^[\w*-]+(\.[\w*-]+)*$/, 'Expected the name of one tool, with * for any text');

const ToolGlob = ToolName.transform((glob) => {
  const pieces = policyName(glob.toLowerCase()).split('*');
  return new RegExp(`^${pieces.map((piece) => piece.replaceAll(/\W/g, '\\$&')).join('.*')}$`, 'i');
});

/** Strict, because a mistyped key would make a rule match other calls than its writer meant. */
const Rule = z.strictObject({
  on: word('call', 'prompt', 'result').default('call'),
  tool: ToolGlob.optional(),
  pattern: Pattern.optional(),
  action: word('allow', 'ask', 'deny'),
  reason: text.optional(),
});
export type Rule = z.infer<typeof Rule> & { reason: string };

/** The rules in the user's file. No file means no rules; a broken one is an error, never an empty list. */
export function loadRules(path: string): Rule[] {
  const lineCounter = new LineCounter();
  const source = readText(path) ?? '';
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const broken = (offset: number, cause: string) =>
    new Failure(
      'bad_file',
      `${path}:${lineCounter.linePos(offset).line || 1}: ${cause}.`,
      'Correct the rule; no tool call runs until then.',
    );
  const offsetOf = (keys: PropertyKey[]): number => {
    const node = document.getIn(keys, true);
    return isNode(node) ? (node.range?.[0] ?? 0) : keys.length > 0 ? offsetOf(keys.slice(0, -1)) : 0;
  };

  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw broken(problem.pos[0], problem.message);
  let written: unknown;
  try {
    written = document.toJS() ?? [];
  } catch (error) {
    throw broken(source.search(/(?<=:\s+)\*/), `${messageOf(error)}; put quotes around text that starts with *`);
  }
  const parsed = z.array(Rule, 'Expected a list of rules, each starting with "- "').safeParse(written);
  if (parsed.success) {
    return parsed.data.map((rule, index) => ({ ...rule, reason: rule.reason ?? `Rule ${index + 1} of ${path}.` }));
  }
  const issue = parsed.error.issues.find(({ code }) => code === 'unrecognized_keys') ?? parsed.error.issues[0];
  const keys = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  throw broken(offsetOf(keys), `${keys.length > 1 ? `${String(keys[1])}: ` : ''}${issue?.message}`);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The first rule that fits. A pattern is sought in each text of `content`. */
export function findRule(rules: Rule[], on: Rule['on'], tool: string, content: unknown): Rule | undefined {
  const texts = stringsIn(content);
  return rules.find(
    (rule) =>
      rule.on === on &&
      (rule.tool?.test(tool) ?? true) &&
      (!rule.pattern || texts.some((one) => rule.pattern?.test(one))),
  );
}
