import type { Command } from 'commander';

export interface Split {
  /** Our own words, with the command first if there is one. */
  ours: string[];
  command?: string;
  /** Options that are not ours, with their values. */
  passed: string[];
  afterSeparator: string[];
}

/** Separates our options from qwen's. A command counts only ahead of qwen's first option. */
export function splitArguments(argv: string[], start: Command): Split {
  const rest = [...argv];
  const split: Split = { ours: [], passed: [], afterSeparator: [] };
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return { ...split, afterSeparator: rest };
    const flag = word.startsWith('--') ? word.split('=')[0] : word;
    const option = start
      .createHelp()
      .visibleOptions(start)
      .find(({ long, short }) => flag === long || flag === short);
    if (option) {
      const takesNext = flag === word && (option.required || (option.optional && !rest[0]?.startsWith('-')));
      split.ours.push(word, ...(takesNext ? rest.splice(0, 1) : []));
    } else if (word.startsWith('-') || split.passed.length > 0) {
      split.passed.push(word);
    } else {
      return { ...split, command: word, ours: [word, ...split.ours, ...rest] };
    }
  }
  return split;
}
