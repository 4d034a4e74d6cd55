import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import * as z from 'zod';
import { parseJson, sizeOf } from '../../base/files.ts';
import { readLines } from '../../bridge/lines.ts';
import type { Passage } from '../../qwen/requests/passages.ts';

const HEADER = `${JSON.stringify({ version: 1 })}\n`;
/** As the occasion of a verdict that was given ahead of the conversation's own request. */
const AHEAD = '*';

const Verdict = z.object({
  key: z.string(),
  occasion: z.string().optional(),
  /** What the model gets in the place of the text, and what it thereby misses. */
  instead: z.string().optional(),
  withheld: z.string().optional(),
  isPrompt: z.boolean().optional(),
});
type Verdict = z.infer<typeof Verdict>;
export type Outcome = Pick<Verdict, 'instead' | 'withheld' | 'isPrompt'>;

export function keyOf({ text, call }: Pick<Passage, 'text' | 'call'>): string {
  const source = call ? JSON.stringify([call.tool, call.input]) : '';
  return createHash('sha256').update(`${source}\n`).update(text).digest('base64url').slice(0, 24);
}

/** The outcome for each text that a session has had for the model, kept so that every later request says the same. */
export class Verdicts {
  private readonly byKey = new Map<string, Verdict>();

  constructor(
    private readonly path: string,
    private readonly problem: (error: unknown) => void,
  ) {
    for (const { text } of readLines(path, 0)) {
      const verdict = parseJson(Verdict, text);
      if (verdict) this.byKey.set(verdict.key, verdict);
    }
  }

  /** All that the model has not been given, or the prompts among it. */
  withheld({ onlyPrompts = false } = {}): string[] {
    return [...this.byKey.values()].flatMap(({ withheld, isPrompt }) => ((isPrompt || !onlyPrompts) && withheld) || []);
  }

  /** Undefined for a new text, and for an old one that is put before the model anew, as rules may have changed. */
  find(key: string, { kind, occasion, isQuery }: Pick<Passage, 'kind' | 'occasion' | 'isQuery'>): Outcome | undefined {
    const verdict = this.byKey.get(key);
    if (!verdict || kind === 'context' || !occasion || isQuery || verdict.occasion === occasion) return verdict;
    return verdict.occasion === AHEAD ? this.keep(key, { occasion }, verdict) : undefined;
  }

  keep(key: string, { occasion, isQuery }: Pick<Passage, 'occasion' | 'isQuery'>, outcome: Outcome): Outcome {
    const verdict = { ...outcome, key, occasion: isQuery ? AHEAD : occasion };
    this.byKey.set(key, verdict);
    try {
      // The line break in front keeps a write that failed half-way from running into this one.
      appendFileSync(this.path, `${sizeOf(this.path) ? '\n' : HEADER}${JSON.stringify(verdict)}\n`, { mode: 0o600 });
    } catch (error) {
      this.problem(error);
    }
    return verdict;
  }
}
