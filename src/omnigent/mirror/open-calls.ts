import { readJournal } from '../../bridge/journal.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { isSameCall } from '../../core/consent/decisions.ts';
import type { JournalEvent } from '../../core/events.ts';
import type { CallStanding } from '../../wire/api.ts';

type Call = Parameters<typeof isSameCall>[0] & { call_id: string };
/** How an event names a call. The hook before qwen's dialog has no call id. */
type Naming = Omit<Call, 'call_id' | 'input'> & Partial<Call>;

interface Signs {
  /** qwen has asked about it, so a denial with no call id is another's. */
  wasAsked?: true;
  wasPutAtStart?: true;
  isCleared?: true;
  hasFinished?: true;
  refusedBy?: string;
}

const names = (named: Naming, call: Call) =>
  named.call_id ? named.call_id === call.call_id : isSameCall({ ...named, input: named.input ?? {} }, call);

/**
 * How far each call without a result has come. qwen records a step's calls together, and their results together.
 * In between it asks its questions, and then runs the calls in order, some of them side by side.
 */
export class OpenCalls {
  private calls: Call[] = [];
  /** Apart from the calls, since a hook can be journaled before its call's record. */
  private readonly signs = new Map<string, Signs>();
  private denials: (Naming & { by: string })[] = [];

  /** `clearsAtStart` says that the gate sees each call at the moment when it starts. */
  constructor(
    private readonly ledger: Ledger,
    private readonly clearsAtStart: () => boolean,
  ) {
    if (ledger.state.turn) for (const { events } of readJournal(ledger.bridge.journal)) this.takeAll(events);
    ledger.on('recorded', (events) => this.takeAll(events));
  }

  list(): CallStanding[] {
    this.assignDenials();
    const agents = new Set(this.calls.map(({ agent_id }) => agent_id));
    return [...agents].flatMap((agent) => this.standingsOf(this.calls.filter(({ agent_id }) => agent_id === agent)));
  }

  private standingsOf(step: Call[]): CallStanding[] {
    const { approvals, asks } = this.ledger.state;
    const questions = [...approvals, ...asks.filter(({ phase }) => phase === 'tool_call')];
    const isAsked = (call: Call) => questions.some((question) => names(question, call));
    const [isExact, isHeld] = [this.clearsAtStart(), step.some(isAsked)];
    const due = step.filter((call) => !this.signsOf(call).refusedBy);
    const hasFinished = (call: Call) => this.signsOf(call).hasFinished;
    const hasStarted = (call: Call, at: number) =>
      isExact
        ? this.signsOf(call).isCleared || (this.signsOf(call).wasPutAtStart && !isAsked(call))
        : !isHeld && (due.slice(0, at).every(hasFinished) || due.slice(at).some(hasFinished));

    const stageOf = (call: Call): CallStanding['stage'] => {
      const at = due.indexOf(call);
      if (at < 0) return 'refused';
      if (isAsked(call)) return 'waiting';
      if (hasFinished(call)) return 'finished';
      if (!hasStarted(call, at)) return isExact || isHeld ? 'not_started' : 'unknown';
      // A call that fails leaves no sign, so it may be over once a later one can have begun.
      return due.some((other, place) => place > at && (!isExact || hasStarted(other, place))) ? 'started' : 'running';
    };
    return step.map((call) => ({
      call_id: call.call_id,
      stage: stageOf(call),
      decided_by: this.signsOf(call).refusedBy ?? '',
    }));
  }

  /** A denial that has only a tool's name is pinned on a call once no other can be meant. */
  private assignDenials(): void {
    for (const denial of this.denials) {
      const isAlike = ({ tool, agent_id }: Naming) => tool === denial.tool && agent_id === denial.agent_id;
      const alike = this.denials.filter(isAlike);
      const unmarked = this.calls.filter((call) => isAlike(call) && !this.signs.has(call.call_id));
      if (unmarked.length !== alike.length) continue;
      unmarked.forEach(({ call_id }, index) => this.mark(call_id, { refusedBy: alike[index]?.by }));
      this.denials = this.denials.filter((other) => !isAlike(other));
    }
  }

  private takeAll(events: JournalEvent[]): void {
    for (const event of events) this.take(event);
  }

  private take(event: JournalEvent): void {
    const agent_id = 'agent_id' in event ? event.agent_id : undefined;
    const step = event.type === 'agent_step' ? event.step : event;
    const markNamed = (named: Naming, signs: Signs) => {
      const id = named.call_id || this.calls.find((call) => names(named, call))?.call_id;
      if (id) this.mark(id, signs);
    };
    switch (step.type) {
      case 'tool_call':
        return void this.calls.push({ call_id: step.call_id, tool: step.tool, input: step.input, agent_id });
      case 'call_asked':
        return this.mark(step.call_id, { wasPutAtStart: true });
      case 'call_cleared':
        return this.mark(step.call_id, { isCleared: true });
      case 'approval_asked':
        return markNamed(step, { wasAsked: true });
      case 'approval_settled':
        return markNamed(step, step.allowed || step.by === 'qwen' ? {} : { refusedBy: step.by });
      case 'policy_verdict':
        if (step.phase === 'tool_result') return markNamed(step, { hasFinished: true });
        if (step.phase === 'tool_call' && step.verdict === 'ask') return markNamed(step, { wasAsked: true });
        if (step.phase !== 'tool_call' || step.verdict !== 'deny' || step.by === 'qwen') return;
        return step.call_id || step.input ? markNamed(step, { refusedBy: step.by }) : void this.denials.push(step);
      case 'tool_result':
        return this.close(({ call_id }) => call_id === step.call_id, agent_id);
      case 'turn_end':
      case 'agent_end':
        this.close((call) => call.agent_id === agent_id, agent_id);
        if (step.type === 'turn_end' && this.calls.length === 0) this.signs.clear();
    }
  }

  private close(isOver: (call: Call) => boolean, agentId: string | undefined): void {
    for (const { call_id } of this.calls.filter(isOver)) this.signs.delete(call_id);
    this.calls = this.calls.filter((call) => !isOver(call));
    this.denials = this.denials.filter(({ agent_id }) => agent_id !== agentId);
  }

  private signsOf({ call_id }: Call): Signs {
    return this.signs.get(call_id) ?? {};
  }

  private mark(callId: string, signs: Signs): void {
    this.signs.set(callId, { ...this.signs.get(callId), ...signs });
  }
}
