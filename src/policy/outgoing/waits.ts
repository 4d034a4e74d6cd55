import { EventEmitter } from 'node:events';
import { excerpt } from '../../base/text.ts';
import { pollFor } from '../../base/timing.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { MODEL_REQUEST } from '../../core/consent/asks.ts';
import type { Decision, PolicyMode } from '../../core/consent/decisions.ts';
import type { Passage } from '../../qwen/requests/passages.ts';
import { BRIEF_VERDICT_MS, type Gate } from '../gate.ts';

/** A shorter wait is not worth a word. Under `ask`, a server that fails gets this long before the person is asked. */
const TELL_AFTER_MS = 2000;
const LOOK_EVERY_MS = 250;
const MAX_SHOWN_CHARS = 2000;

/** The requests to the model that have waited long for their verdicts. */
export class Waits extends EventEmitter<{ change: [] }> {
  private readonly overdue = new Map<AbortSignal, string>();

  constructor(private readonly parts: { ledger: Ledger; gate: Gate; mode: PolicyMode }) {
    super();
  }

  /** What the oldest waits for, in words for a person. */
  get words(): string | undefined {
    return [...this.overdue.values()][0];
  }

  /** Follows a request until `signal` aborts. It resolves only under `ask`, to a person's word on `waiting`. */
  async watch(waiting: () => Passage[], signal: AbortSignal): Promise<Decision> {
    const { ledger, gate, mode } = this.parts;
    const since = Date.now();
    const isToBeAsked = () => {
      const { turn, isCompacting } = ledger.state;
      const { trouble } = gate.evaluations;
      // Nobody waits for a suggestion or a title.
      const isAwaited = turn || isCompacting || waiting().some(({ kind }) => kind === 'said');
      const isOverdue = isAwaited && !gate.held && Date.now() - since >= TELL_AFTER_MS;
      const cause = trouble
        ? `which cannot be checked: ${trouble.replace(/\.$/, '')}`
        : 'whose server has not answered';
      this.show(signal, isOverdue ? `the policy, ${cause}` : undefined);
      return isOverdue && mode === 'ask' && (trouble !== undefined || Date.now() - since >= BRIEF_VERDICT_MS);
    };
    signal.addEventListener('abort', () => this.show(signal, undefined));
    await pollFor(isToBeAsked, { signal, everyMs: LOOK_EVERY_MS });
    return this.ask(waiting(), signal);
  }

  private show(request: AbortSignal, words: string | undefined): void {
    if (words === this.overdue.get(request)) return;
    if (words === undefined) this.overdue.delete(request);
    else this.overdue.set(request, words);
    this.emit('change');
  }

  private ask(passages: Passage[], signal: AbortSignal): Promise<Decision> {
    const { gate } = this.parts;
    const shown = passages.filter(({ kind, isMedia }) => kind !== 'context' && !isMedia);
    const text = shown.map((passage) => excerpt(passage.text, MAX_SHOWN_CHARS)).join('\n\n') || "qwen's own context";
    const cause = gate.evaluations.trouble ?? 'The server has not answered.';
    const question = `The policy could not be checked: ${cause}`;
    return gate.decideOutgoing({ phase: 'prompt', tool: MODEL_REQUEST, input: { text } }, signal, question);
  }
}
