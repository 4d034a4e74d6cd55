import { pollFor } from '../base/timing.ts';
import { readJournal } from '../bridge/journal.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { AgentBills } from '../core/budget/bills.ts';
import type { Budget } from '../core/budget/limits.ts';
import { recapOf, turnToRecap } from '../core/budget/recap.ts';
import { ruleOn, ruleOnTime, timeIsUpAt } from '../core/budget/rulings.ts';
import type { Decision, GateRequest } from '../core/consent/decisions.ts';
import type { JournalEvent } from '../core/events.ts';
import { agentState } from '../qwen/agents/records.ts';
import type { Log } from './log.ts';
import type { QwenSide } from './qwen-side.ts';

/** Both fit into a hook's time, and leave enough of it for a verdict. */
const RECORDED_WITHIN_MS = 5000;
const STOPPED_WITHIN_MS = 10_000;
/** A timer stands still while the machine sleeps, so the clock is read again this often. */
const READ_CLOCK_MS = 1000;

/** Holds a launch to its budget, ahead of any policy. All that it knows is in the journal. */
export class BudgetKeeper {
  private readonly bills = new AgentBills();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly budget: Budget,
    private readonly qwen: QwenSide,
    private readonly log: Log,
  ) {
    ledger.on('recorded', (events) => {
      for (const event of events) this.bills.see(event);
      this.watchClock();
    });
    this.watchClock();
  }

  /** Counts what a hook announces, or resolves to its denial. */
  async admit(request: GateRequest, hook: string): Promise<Decision | undefined> {
    const { state } = this.ledger;
    await pollFor(async () => (await this.qwen.catchUp(), this.isUpToDate(request)), {
      timeoutMs: RECORDED_WITHIN_MS,
      everyMs: 20,
    });
    if (this.budget.tokens !== undefined && request.moment !== 'result') this.qwen.countResponses();
    const attempt = { ...request, hook, agentId: request.subject.agent_id, hasStepHook: this.hasStepHook };
    const { events, breach } = ruleOn(state, this.budget, attempt, Date.now());
    this.ledger.record(events);
    if (!breach) return undefined;
    // A sub-agent that heard of the denial before the Stop would call its model again.
    const id = request.caller === 'agent' && state.turn?.stop ? state.turn.id : undefined;
    if (id !== undefined) await pollFor(() => state.turn?.id !== id, { timeoutMs: STOPPED_WITHIN_MS });
    return { action: 'deny', reason: breach.message };
  }

  /** The same for the model call that follows a step's tool calls, where no prompt hook announces it. */
  async admitStep(agent_id: string | undefined): Promise<Decision | undefined> {
    const { turn, chat } = this.ledger.state;
    // A sub-agent's model call was counted with the tool call that leads to it.
    if (agent_id && !(turn?.overBudget && agentState(chat, agent_id) === 'foreground')) return undefined;
    const subject = { phase: 'prompt', tool: 'prompt', input: { text: '' }, agent_id } as const;
    return this.admit({ moment: 'prompt', subject, caller: agent_id ? 'agent' : 'main', startedAt: Date.now() }, '');
  }

  /** What to tell the model along with a prompt that follows a turn which reached its budget. */
  recap({ turnAt }: GateRequest): string | undefined {
    const id = turnAt === undefined ? undefined : turnToRecap(this.ledger.state);
    if (id === undefined) return undefined;
    const ofTurn: JournalEvent[] = [];
    for (const { events } of readJournal(this.ledger.bridge.journal))
      ofTurn.push(...events.filter(({ turn }) => turn === id));
    const keptResults = this.hasStepHook && !ofTurn.some(({ type }) => type === 'interrupt');
    return keptResults ? undefined : recapOf(ofTurn);
  }

  private get hasStepHook(): boolean {
    return this.qwen.dialect.stepHook === 'batch';
  }

  /** Hooks outrun the recording, which has the cost of a model call ahead of its tool calls. */
  private isUpToDate({ moment, caller, callId, turnAt, subject }: GateRequest): boolean {
    const { turn, agents } = this.ledger.state;
    if (turnAt !== undefined) return (turn?.at ?? 0) >= turnAt;
    const needsCost = this.budget.tokens !== undefined || this.budget.turns !== undefined;
    if (!needsCost || moment !== 'run' || !callId) return true;
    if (caller === 'main') return turn?.calls.some(({ call_id }) => call_id === callId) ?? true;
    const isSubAgent = caller === 'agent' || agents.known.some(({ agent_id }) => agent_id === subject.agent_id);
    return !isSubAgent || this.bills.covers(callId);
  }

  private watchClock(soonestMs = 0): void {
    clearTimeout(this.timer);
    const at = timeIsUpAt(this.ledger.state, this.budget);
    if (at === undefined) return;
    const waitMs = Math.max(soonestMs, Math.min(at - Date.now(), READ_CLOCK_MS));
    this.timer = setTimeout(() => void this.checkTime(), waitMs);
  }

  private async checkTime(): Promise<void> {
    try {
      // The turn may have ended in time while no daemon ran.
      await this.qwen.catchUp();
      const events = ruleOnTime(this.ledger.state, this.budget, Date.now());
      if (events.length > 0) this.ledger.record(events);
      this.watchClock();
    } catch (error) {
      this.log.problem('stopping a turn that is out of time', error);
      this.watchClock(READ_CLOCK_MS);
    }
  }
}
