import { existsSync } from 'node:fs';
import { Failure } from '../../base/failure.ts';
import { parseJson } from '../../base/files.ts';
import { spellingsOf } from '../../base/paths.ts';
import { BuiltIn } from '../../built-in/files.ts';
import { argumentsOf } from '../../built-in/rules/arguments.ts';
import { judge, type Subject } from '../../built-in/rules/judge.ts';
import { loadRules, type Rule } from '../../built-in/rules/load.ts';
import { toolNamed } from '../../built-in/rules/tool-names.ts';
import { warningsOf } from '../../built-in/rules/warnings.ts';
import { ToolInput } from '../../core/values.ts';
import { policyName, takesPaths } from '../../wire/policy-names.ts';
import { processCaller } from '../caller.ts';
import { note, print, printJson, type JsonOption } from '../output.ts';

interface Options extends JsonOption {
  file?: string;
  result?: string;
}

export function run(_action: 'test', tool: string, argument: string | undefined, options: Options): void {
  if (options.file !== undefined && !existsSync(options.file))
    throw new Failure('usage', `There is no file ${options.file}.`, 'Check the path after --file.');
  const file = options.file ?? new BuiltIn(process.env).rules;
  const rules = loadRules(file);
  const warnings = warningsOf(rules);
  for (const { message } of warnings) note(message);
  const subject = subjectOf(tool, argument, options.result, rules);
  const spellings = takesPaths(subject.tool) ? spellingsOf(subject.input, processCaller()) : [];
  const { action, rule, reason = null } = judge(rules, { ...subject, spellings });

  if (options.json) {
    const decider = rule ? { number: rules.indexOf(rule) + 1, line: rule.line } : null;
    const { on, tool, input } = subject;
    return printJson({
      verdict: action,
      reason,
      rule: decider,
      on,
      tool: tool || null,
      arguments: input,
      file,
      warnings,
    });
  }
  print(rule ? `${action}, by the rule at ${file}:${rule.line}` : `${action}, as no rule in ${file} fits`);
  if (reason) print(reason);
}

function subjectOf(written: string, argument: string | undefined, result: string | undefined, rules: Rule[]): Subject {
  if (written.toLowerCase() === 'prompt') return { on: 'prompt', tool: '', input: {}, text: argument ?? '' };
  // A project can give qwen tools of its own, which only a rule can make known here.
  const name = toolNamed(written) ?? rules.find(({ tool }) => tool?.written === written)?.tool?.written;
  if (!name)
    throw new Failure(
      'usage',
      `qwen has no tool "${written}".`,
      'Give a name that it shows, mcp__SERVER__TOOL or "prompt".',
    );
  const tool = policyName(name);
  return { on: result === undefined ? 'call' : 'result', tool, input: inputOf(tool, argument), text: result };
}

function inputOf(tool: string, argument: string | undefined) {
  if (argument === undefined) return {};
  if (!/^\s*\{\s*["}]/.test(argument)) return { [argumentsOf(tool)?.[0] ?? 'input']: argument };
  const input = parseJson(ToolInput, argument);
  if (input) return input;
  throw new Failure('usage', 'The argument begins like a JSON object, and is none.', 'Check its quotes and commas.');
}
