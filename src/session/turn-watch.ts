import type { EventOf, JournalEvent } from './events.ts';
import { type Outcome, type Tokens, combineTokens, NO_TOKENS } from './values.ts';

export interface TurnReport {
  outcome: Outcome | 'needs_approval';
  text: string;
  usage: Tokens;
  error: string | null;
  /** What policies refused along the way. The model is told, and may still complete the turn. */
  denials: { tool: string; reason: string }[];
}

/** Picks one queued message's turn out of the journal, whatever else goes on in the session. */
export class TurnWatch {
  /** Set once the turn is over. */
  outcome: Outcome | undefined;
  private turn: number | undefined;
  private report: Omit<TurnReport, 'outcome'> = { text: '', usage: NO_TOKENS, error: null, denials: [] };
  private hasAnswer = false;
  /** Somebody typed into the turn after our message was answered, so later replies are theirs. */
  private isSuperseded = false;
  private declinedTool: string | undefined;
  private wasStopped = false;

  constructor(private readonly inputId: string) {}

  get isRunning(): boolean {
    return this.turn !== undefined && this.outcome === undefined;
  }

  result(outcome: TurnReport['outcome']): TurnReport {
    return { outcome, ...this.report };
  }

  see(event: JournalEvent): void {
    if (this.outcome) return;
    if ('input_id' in event && event.input_id === this.inputId) this.seeOwn(event);
    else if (this.turn !== undefined && event.turn === this.turn) this.seeInTurn(event);
  }

  private seeOwn(event: JournalEvent): void {
    if (event.type === 'user_message') this.turn = event.turn;
    if (event.type === 'command') [this.outcome, this.report.text] = ['completed', event.output];
    if (event.type === 'input_withdrawn') [this.outcome, this.report.error] = ['failed', event.reason];
  }

  private seeInTurn(event: JournalEvent): void {
    switch (event.type) {
      case 'assistant_message':
        if (!this.isSuperseded) this.report.text = event.text;
        this.hasAnswer = true;
        return;
      case 'tool_call':
        this.hasAnswer = false;
        return;
      case 'user_message':
        this.isSuperseded ||= this.hasAnswer;
        return;
      case 'usage':
        this.report.usage = combineTokens(this.report.usage, event);
        return;
      case 'policy_verdict':
        if (event.verdict === 'deny' && event.by === 'policy')
          this.report.denials.push({ tool: event.tool, reason: event.reason });
        return;
      case 'approval_settled':
        this.declinedTool = !event.allowed && event.by !== 'qwen' ? event.tool : undefined;
        return;
      case 'interrupt':
        this.wasStopped = true;
        return;
      case 'turn_end':
        return this.end(event);
    }
  }

  private end({ outcome, error }: EventOf<'turn_end'>): void {
    // qwen ends a turn whose calls were all declined just as it ends an interrupted one.
    const isDenied = outcome === 'interrupted' && this.declinedTool !== undefined && !this.wasStopped;
    this.outcome = this.isSuperseded ? 'completed' : isDenied ? 'denied' : outcome;
    this.report.error = this.isSuperseded
      ? null
      : (error ?? (isDenied ? `A call of ${this.declinedTool} was declined.` : null));
  }
}
