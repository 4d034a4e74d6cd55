import { setMaxListeners } from 'node:events';
import { pollFor } from '../../base/timing.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { Decision, GateRequest, PolicyMode } from '../../core/consent/decisions.ts';
import { mayJoin } from '../../core/queue/joining.ts';
import { allInFlight } from '../../core/queue/queue.ts';
import { lastWords } from '../../core/turn/replies.ts';
import type { RequestRuling } from '../../qwen/inside/contract.ts';
import { readRequest } from '../../qwen/requests/formats.ts';
import {
  isStockSpeaker,
  labelsStep,
  namesAgents,
  passagesOf,
  speakerOf,
  type Passage,
} from '../../qwen/requests/passages.ts';
import { HookJudged } from './hook-judged.ts';
import { forEach, Judge, type JudgeParts } from './judge.ts';
import { SURELY_QUOTED_CHARS, withoutQuotes } from './quotes.ts';
import { keyOf, Verdicts, type Outcome } from './verdicts.ts';
import { Waits } from './waits.ts';

const UNREADABLE = 'Denied by policy: omni-qwen cannot read this request. `omni-qwen doctor --probe` tells more.';
const KEPT_MESSAGES = 20;
const NOT_SENT = 'Declined by the user: the policy could not be checked, so omni-qwen did not send this request.';

interface Parts extends Omit<JudgeParts, 'verdicts' | 'toldFiles' | 'record'> {
  ledger: Ledger;
  mode: PolicyMode;
  problem(error: unknown): void;
}

/** The passages of one request by their key, and the outcomes that they have so far. */
interface Outgoing {
  passages: Map<string, Passage>;
  outcomes: Map<string, Outcome>;
}

const unjudged = ({ passages, outcomes }: Outgoing) => [...passages].filter(([key]) => !outcomes.has(key));

/** Has each text that is new to the model judged before its request leaves, and replaces those that are denied. */
export class RequestGate {
  readonly waits: Waits;
  private readonly verdicts: Verdicts;
  private readonly hookJudged = new HookJudged();
  private readonly toldFiles: JudgeParts['toldFiles'] = new Map();
  /** The keys that some request is having judged. */
  private readonly judging = new Set<string>();
  /** The ends of the latest messages in the transcript, and the system prompt with which the first went out. */
  private messages: (string | undefined)[];
  private speaker: string | undefined;
  /** Whether the main agent may have results that have not yet come here in its own request. */
  private awaitsResults = true;

  constructor(private readonly parts: Parts) {
    this.waits = new Waits(parts);
    const { ledger } = parts;
    this.verdicts = new Verdicts(ledger.bridge.verdicts, (error) => parts.problem(error));
    this.messages = [ledger.state.turn?.prompt];
    ledger.on('recorded', (events) => {
      const added = events.flatMap((event) => (event.type === 'user_message' ? lastWords(event.text) : []));
      this.messages = [...this.messages, ...added].slice(-KEPT_MESSAGES);
      // Not every build runs its prompt hook on a message that joins a turn.
      if (events.some(({ type }) => type === 'input_submitted'))
        for (const { text } of allInFlight(ledger.state).filter(mayJoin)) this.hookJudged.notePrompt(text);
    });
  }

  /** Call with the decision on each hook. A denied prompt can come back in a history that is rebuilt for a fork. */
  noteHook(request: GateRequest, decision: Decision): void {
    this.hookJudged.note(request, decision);
    this.awaitsResults ||= request.moment === 'result' && request.caller === 'main';
    const text = request.moment === 'prompt' && String(request.subject.input.text).trim();
    if (text && decision.action === 'deny' && !this.verdicts.find(keyOf({ text }), { kind: 'context' }))
      this.verdicts.keep(keyOf({ text }), {}, { instead: decision.reason });
  }

  /** Resolves once every text in the body has a verdict. `signal` aborts when qwen gives the request up. */
  async rule(body: string, signal: AbortSignal): Promise<RequestRuling> {
    const request = readRequest(body);
    if (!request) return { refusal: UNREADABLE };
    // Patterns cannot read a picture, but a rule can name its file.
    const all = passagesOf(request).filter(({ isMedia, kind }) => !isMedia || kind === 'file');
    const outgoing: Outgoing = { passages: new Map(), outcomes: new Map() };
    const isConversation = this.isConversation(all, request.hasTools);
    if (labelsStep(speakerOf(all))) await pollFor(() => !this.awaitsResults, { signal });
    const keys = all.map((given) => {
      const passage = this.withoutAgentNames(isConversation ? given : this.asideOf(given, request.hasTools));
      const key = keyOf(passage);
      outgoing.passages.set(key, passage);
      return key;
    });
    if (this.takeKnown(outgoing) && !(await this.settle(outgoing, signal))) return { refusal: NOT_SENT };
    if (isConversation && all.some(({ kind, occasion }) => kind === 'result' && occasion)) this.awaitsResults = false;

    for (const [index, passage] of all.entries()) {
      const key = keys[index] ?? '';
      const text = outgoing.outcomes.get(key)?.instead ?? outgoing.passages.get(key)?.text ?? '';
      if (text !== passage.text) passage.replace(text);
    }
    return request.ruling();
  }

  private isMessage({ kind, text }: Passage): boolean {
    return kind === 'bare' && this.messages.includes(lastWords(text));
  }

  /** The user can give qwen another system prompt. */
  private isConversation(passages: Passage[], hasTools: boolean): boolean {
    const speaker = speakerOf(passages);
    const isTheUsers = () => hasTools && passages.some((passage) => passage.occasion && this.isMessage(passage));
    if (this.speaker === undefined && isTheUsers()) this.speaker = speaker;
    return isStockSpeaker(speaker) || speaker === this.speaker;
  }

  /** In the request of a sub-agent or a helper, a text without a mark is no person's, unless the transcript has it. */
  private asideOf(passage: Passage, hasTools: boolean): Passage {
    if (passage.kind !== 'bare' || passage.isQuery || this.isMessage(passage)) return passage;
    const isKnown = hasTools || this.verdicts.find(keyOf(passage), { kind: 'context' });
    return {
      ...passage,
      kind: 'context',
      text: isKnown ? passage.text : withoutQuotes(passage.text, this.verdicts.withheld()),
    };
  }

  /** qwen names an agent that `/fork` began by the start of its prompt. */
  private withoutAgentNames(passage: Passage): Passage {
    if (!namesAgents(passage)) return passage;
    const prompts = this.verdicts.withheld({ onlyPrompts: true });
    return { ...passage, text: withoutQuotes(passage.text, prompts, SURELY_QUOTED_CHARS) };
  }

  /** Returns whether any passage still lacks its outcome. */
  private takeKnown(outgoing: Outgoing): boolean {
    for (const [key, passage] of unjudged(outgoing)) {
      const outcome = this.verdicts.find(key, passage);
      if (outcome) outgoing.outcomes.set(key, outcome);
    }
    return outgoing.outcomes.size < outgoing.passages.size;
  }

  private keep(outgoing: Outgoing, key: string, passage: Passage, outcome: Outcome): void {
    outgoing.outcomes.set(key, this.verdicts.keep(key, passage, outcome));
  }

  /** Resolves to whether the request may leave. */
  private async settle(outgoing: Outgoing, given: AbortSignal): Promise<boolean> {
    const passages = unjudged(outgoing).map(([, passage]) => passage);
    const over = new AbortController();
    const signal = AbortSignal.any([given, over.signal]);
    // Each open request for a verdict listens to it.
    setMaxListeners(0, signal);
    try {
      const mayLeave = await Promise.race([this.judgeAll(outgoing, signal), this.askIfOverdue(outgoing, signal)]);
      this.hookJudged.forget(passages);
      return mayLeave;
    } finally {
      over.abort();
    }
  }

  private async judgeAll(outgoing: Outgoing, signal: AbortSignal): Promise<true> {
    const record: JudgeParts['record'] = (verdict) => this.record(verdict);
    const judge = new Judge({ ...this.parts, verdicts: this.verdicts, toldFiles: this.toldFiles, record }, signal);
    while (this.takeKnown(outgoing)) {
      const free = unjudged(outgoing).filter(([key]) => !this.judging.has(key));
      if (free.length > 0) await this.judgeEach(outgoing, free, judge);
      else await pollFor(() => unjudged(outgoing).some(([key]) => !this.judging.has(key)), { signal, everyMs: 5 });
    }
    return true;
  }

  private async judgeEach(outgoing: Outgoing, entries: [string, Passage][], judge: Judge): Promise<void> {
    const context = entries.filter(([, { kind }]) => kind === 'context');
    const judgeContext = async () => {
      const outcomes = context.length > 0 ? await judge.context(context.map(([, { text }]) => text)) : [];
      context.forEach(([key, passage], index) => this.keep(outgoing, key, passage, outcomes[index] ?? {}));
    };
    const judgeOne = async ([key, passage]: [string, Passage]) =>
      this.keep(outgoing, key, passage, await judge.passage(passage, this.hookJudged.coverageOf(passage)));
    for (const [key] of entries) this.judging.add(key);
    try {
      await Promise.all([
        judgeContext(),
        forEach(
          entries.filter(([, { kind }]) => kind !== 'context'),
          judgeOne,
        ),
      ]);
    } finally {
      for (const [key] of entries) this.judging.delete(key);
    }
  }

  /** Resolves only under `ask`. A no withholds the new prompts and results for good, and qwen's own texts this time. */
  private async askIfOverdue(outgoing: Outgoing, signal: AbortSignal): Promise<boolean> {
    const waiting = () => unjudged(outgoing).map(([, passage]) => passage);
    const decision = await this.waits.watch(waiting, signal);
    for (const [key, passage] of unjudged(outgoing)) {
      const withheld = passage.isMedia ? undefined : passage.text;
      if (!('reason' in decision)) this.keep(outgoing, key, passage, {});
      else if (passage.kind !== 'context')
        this.keep(outgoing, key, passage, { instead: decision.reason, withheld, isPrompt: !passage.call });
    }
    return unjudged(outgoing).length === 0;
  }

  private record(verdict: Parameters<JudgeParts['record']>[0]): void {
    try {
      this.parts.ledger.record([verdict]);
    } catch (error) {
      this.parts.problem(error);
    }
  }
}
