import * as z from 'zod';
import { messageOf } from '../../base/failure.ts';
import { readYamlFile } from '../../base/yaml-file.ts';
import { isToolName, ToolChoice } from './tool-names.ts';

const word = <Words extends [string, ...string[]]>(...words: Words) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));
const text = z.string('Expected text');

/** Some editors save "ö" as two characters. */
const Pattern = text.normalize('NFC').superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

const Tool = text
  .trim()
  .refine(isToolName, 'Expected the name of one tool, with * for any text')
  .transform((name) => new ToolChoice(name));

/** Strict, because a mistyped key would make a rule match other calls than its writer meant. */
const Written = z.strictObject({
  on: word('call', 'prompt', 'result').default('call'),
  tool: Tool.optional(),
  argument: text.trim().min(1, "Expected an argument's name").optional(),
  pattern: Pattern.optional(),
  action: word('allow', 'ask', 'deny'),
  reason: text.nullish(),
});
type Written = z.infer<typeof Written>;

export interface Rule extends Written {
  reason: string;
  file: string;
  line: number;
  lineOf(key: keyof Written): number;
}

const Rules = z.array(Written, 'Expected a list of rules, each starting with "- "').default([]);

/** The rules in the user's file. No file means no rules; a broken one is an error, never an empty list. */
export function loadRules(path: string): Rule[] {
  const { value, lineOf } = readYamlFile(
    path,
    Rules,
    'Correct the rule; no tool call runs and nothing goes to the model until then.',
  );
  return value.map((rule, index) => ({
    ...rule,
    reason: rule.reason?.trim() ? rule.reason : `Rule ${index + 1} of ${path}.`,
    file: path,
    line: lineOf([index]),
    lineOf: (key) => lineOf([index, key]),
  }));
}
