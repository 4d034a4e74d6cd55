import { createContext, Script } from 'node:vm';
import { RE2JS } from 're2js';
import { inRe2Syntax } from './syntax.ts';

/** Processor time for all patterns of one verdict. */
export const MATCH_BUDGET_MS = 1000;
const FIRST_TRY_MS = 30;

const sandbox = createContext({});
const runWork = new Script('work()');

/** Undefined if `work` had to be cut off. Only a script's timeout can stop a running RegExp. */
function within<T>(timeout: number, work: () => T): T | undefined {
  try {
    return runWork.runInContext(Object.assign(sandbox, { work }), { timeout: Math.ceil(timeout) }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    sandbox.work = undefined;
  }
}

function linearEngine(source: string): Pick<RegExp, 'test'> | undefined {
  try {
    const translated = inRe2Syntax(source);
    return translated === undefined ? undefined : RE2JS.compile(translated);
  } catch {
    // RE2 takes no count over 1,000.
    return undefined;
  }
}

export class OutOfTime extends Error {}

/** Matches the patterns of one verdict. JavaScript's engine is the quickest as a rule; RE2 takes over where it is not. */
export class Matcher {
  private readonly began = process.cpuUsage();

  /** The texts in which the pattern is found. Throws OutOfTime once the budget is spent. */
  filter(source: string, texts: string[]): string[] {
    const native = new RegExp(source);
    const using = (engine: Pick<RegExp, 'test'>) =>
      texts.filter((text) => [...new Set([text, text.normalize()])].some((form) => engine.test(form)));
    let found = texts.length === 0 ? [] : within(Math.min(FIRST_TRY_MS, this.timeLeft()), () => using(native));
    // A busy or sleeping machine can use up a timeout without the work having run, so it is tried again.
    while (!found) found = within(this.timeLeft(), () => using(linearEngine(source) ?? native));
    return found;
  }

  private timeLeft(): number {
    const { user, system } = process.cpuUsage(this.began);
    const left = MATCH_BUDGET_MS - (user + system) / 1000;
    if (left <= 0) throw new OutOfTime();
    return left;
  }
}
