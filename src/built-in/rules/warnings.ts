import { CONTEXT } from '../../wire/policy-names.ts';
import { argumentsOf } from './arguments.ts';
import { loadRules, type Rule } from './load.ts';
import { patternFault } from './pattern-faults.ts';
import { shadows } from './shadows.ts';

/** A rule that cannot match what it seems to be about. The file still holds. */
export interface RuleWarning {
  line: number;
  /** It begins with the file and the line, and says what to do. */
  message: string;
}

function toolFault({ on, tool }: Rule): string | undefined {
  if (!tool) return undefined;
  if (on === 'prompt') return tool.has('') ? undefined : 'A prompt has no tool. Remove this line.';
  if (tool.own.length > 0 || tool.mayBeMcp || (on === 'result' && tool.has(CONTEXT))) return undefined;
  return `qwen has no tool "${tool.written}". Use a name that it shows, or mcp__SERVER__TOOL for an MCP tool.`;
}

function argumentFault({ on, tool, argument }: Rule): string | undefined {
  if (argument === undefined) return undefined;
  if (on === 'prompt') return 'A prompt has no arguments. Remove this line.';
  if (!tool || tool.mayBeMcp || tool.own.length === 0) return undefined;
  if (tool.own.some((name) => argumentsOf(name)?.includes(argument) ?? true)) return undefined;
  const known = new Set(tool.own.flatMap((name) => argumentsOf(name) ?? []));
  return `${tool.written} has no argument "${argument}". It has ${[...known].join(', ')}.`;
}

export function warningsOf(rules: Rule[]): RuleWarning[] {
  return rules.flatMap((rule, index) => {
    const shadow = rules.slice(0, index).find((earlier) => shadows(earlier, rule));
    const faults = [
      ['tool', toolFault(rule)],
      ['argument', argumentFault(rule)],
      ['pattern', rule.pattern && patternFault(rule.pattern)],
    ] as const;
    const found = faults.flatMap(([key, fault]) =>
      fault ? [{ line: rule.lineOf(key), text: `${key}: ${fault}` }] : [],
    );
    if (shadow && found.length === 0)
      found.push({
        line: rule.line,
        text: `The rule at line ${shadow.line} decides all that this one fits. Move this one above it.`,
      });
    return found.map(({ line, text }) => ({ line, message: `${rule.file}:${line}: ${text}` }));
  });
}

export const warningsIn = (path: string) => warningsOf(loadRules(path));
