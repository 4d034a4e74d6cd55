import { resolvedTexts, targetsOf, textsIn, type Arguments } from './arguments.ts';
import type { Rule } from './load.ts';
import { MATCH_BUDGET_MS, Matcher, OutOfTime } from './matcher.ts';
import { partsOf } from './shell.ts';
import { spellingOutOperators } from './syntax.ts';

/** What the rules are asked about. `tool` is a name for policies, and `text` is a prompt or a result. */
export interface Subject {
  on: Rule['on'];
  tool: string;
  input: Arguments;
  text?: string;
  /** Other arguments that mean the same file. */
  spellings?: Arguments[];
  /** It stands for a file that qwen has read without a call. */
  isUnattended?: boolean;
}

/** With no rule, none fitted. A reason is never empty. */
export type Ruling =
  { action: 'allow'; rule?: Rule; reason?: undefined } | { action: 'ask' | 'deny'; rule: Rule; reason: string };

/** A worktree has copies of its repository's files, and what is forbidden for a file is for its copies too. */
const withOriginals = (text: string) => [text, text.replaceAll(/\/\.qwen\/worktrees\/[^/\s'"]+/g, '')];

/** One subject on its way down the rules. */
class Trial {
  private readonly matcher = new Matcher();
  private readonly command: string | undefined;
  /** The parts of the command that no rule has allowed so far. Undefined if it cannot be parsed. */
  private openParts: string[] | undefined;

  constructor(private readonly subject: Subject) {
    const { on, tool, input } = subject;
    this.command = on === 'call' && tool === 'Bash' && typeof input.command === 'string' ? input.command : undefined;
    this.openParts = this.command === undefined ? undefined : partsOf(this.command);
  }

  fits({ on, tool, argument, pattern, action }: Rule): boolean {
    const { input } = this.subject;
    if (on !== this.subject.on || (tool && !tool.has(this.subject.tool))) return false;
    if (pattern === undefined) return argument === undefined || resolvedTexts(input, argument).length > 0;
    const isAboutCommand = this.command !== undefined && (argument ?? 'command') === 'command';
    if (action === 'allow')
      return isAboutCommand ? this.allowsCommand(pattern, this.command) : this.allows(pattern, argument);

    const texts = argument
      ? [...textsIn(input[argument]), ...resolvedTexts(input, argument)]
      : [...textsIn(this.subject.text ?? input), ...this.targets()];
    return this.finds(pattern, [...texts, ...((isAboutCommand && this.openParts) || [])].flatMap(withOriginals));
  }

  private targets(): string[] {
    const { tool, input, text } = this.subject;
    return text === undefined ? targetsOf(tool, input) : [text];
  }

  private allows(pattern: string, argument: string | undefined): boolean {
    if (!argument) return this.finds(pattern, this.targets());
    const texts = resolvedTexts(this.subject.input, argument);
    return texts.length > 0 && this.matcher.filter(pattern, texts).length === texts.length;
  }

  /** Several rules can allow a command between them; the one that allows its last part decides. */
  private allowsCommand(pattern: string, command: string): boolean {
    if (!this.openParts?.length) return false;
    const allowed = new Set(this.matcher.filter(pattern, this.openParts));
    this.openParts = this.openParts.filter((part) => !allowed.has(part));
    if (this.openParts.length === 0) return true;
    return this.finds(pattern, [command]) && this.finds(spellingOutOperators(pattern), [command]);
  }

  private finds(pattern: string, texts: string[]): boolean {
    return this.matcher.filter(pattern, [...new Set(texts)]).length > 0;
  }
}

const STRICTEST_FIRST = ['deny', 'ask', 'allow'];

/** Each spelling of a path is judged by itself, and the strictest ruling counts. */
export function judge(rules: Rule[], subject: Subject): Ruling {
  const rulings = [subject.input, ...(subject.spellings ?? [])].map((input) => firstFit(rules, { ...subject, input }));
  const rankOf = ({ action }: Ruling) => STRICTEST_FIRST.indexOf(action);
  return rulings.reduce((kept, next) => (rankOf(next) <= rankOf(kept) ? next : kept));
}

/** The first rule that fits decides. One that cannot be matched in time denies. */
function firstFit(rules: Rule[], subject: Subject): Ruling {
  if (rules.length === 0) return { action: 'allow' };
  const trial = new Trial(subject);
  for (const rule of rules) {
    try {
      if (!trial.fits(rule)) continue;
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      const reason = `The pattern of the rule at ${rule.file}:${rule.line} was not matched within ${MATCH_BUDGET_MS} ms. Simplify it.`;
      return { action: 'deny', rule, reason };
    }
    if (rule.action === 'allow') return { action: 'allow', rule };
    // A question on every read says nothing of this file.
    if (subject.isUnattended && rule.action === 'ask' && rule.pattern === undefined) continue;
    // Nobody is asked about a result.
    return {
      action: subject.on === 'result' || subject.isUnattended ? 'deny' : rule.action,
      rule,
      reason: rule.reason,
    };
  }
  return { action: 'allow' };
}
