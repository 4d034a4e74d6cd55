import { randomUUID } from 'node:crypto';
import type { Ledger } from '../../bridge/ledger.ts';
import { agentApproval, settleApproval } from '../../core/consent/approvals.ts';
import { isSameCall, type GateRequest } from '../../core/consent/decisions.ts';
import type { OpenApproval } from '../../core/state.ts';
import type { CallDialog } from '../inside/contract.ts';
import { RestClock } from '../tui/rest-clock.ts';
import type { Tui } from '../tui/tui.ts';
import { agentCalls } from './records.ts';

const LOOK_AGAIN_MS = 200;
/** A dialog that was seen, and has been gone this long, was answered at the terminal and its tool is running. */
const GONE_AFTER_MS = 2000;
/** qwen refuses a background agent's request at once, unless that agent is set to pass it up. */
const BACKGROUND_REFUSED_MS = 2000;
const STUCK_AFTER_MS = 2000;

const ONLY_THE_TERMINAL = "the terminal, the only safe place to answer this sub-agent's request";

/** A sub-agent's approvals. qwen raises no request for them, so they are followed by hook, recording and view. */
export class AgentDialogs {
  terminalWait: string | null = null;
  /** The dialog of each approval that has had one. One that was never seen may only be slow to open. */
  private readonly seen = new WeakMap<OpenApproval, { id: string; at: number; isAnswered: boolean }>();
  private readonly expected = new Set<GateRequest>();
  private readonly stuck: RestClock;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
  ) {
    this.stuck = new RestClock(tui, LOOK_AGAIN_MS);
  }

  /** Opens an approval for a background agent's call, unless that is refused or runs within a moment. */
  expect(request: GateRequest): void {
    this.expected.add(request);
    setTimeout(() => {
      if (this.expected.delete(request) && !agentCalls(this.ledger.state.chat, request.subject).at(-1)?.status)
        this.ledger.record([agentApproval(request, randomUUID())]);
    }, BACKGROUND_REFUSED_MS);
  }

  /** For a call that has gone past its consent, so that no dialog is to come for that. */
  forget({ subject }: GateRequest): void {
    for (const request of this.expected) if (isSameCall(request.subject, subject)) this.expected.delete(request);
  }

  /** Returns how soon to call again, while any is open. */
  async follow(): Promise<number | undefined> {
    this.settleRecorded();
    if (this.open().length > 0) {
      const { dialogs } = await this.tui.look();
      for (const dialog of dialogs) this.passOnAnswer(dialog);
      this.settleVanished(dialogs);
    }
    const isHeldUp = this.open().some(({ answer, background }) => answer ?? background);
    if (!isHeldUp) this.stuck.reset();
    this.terminalWait = isHeldUp && (await this.stuck.read()) >= STUCK_AFTER_MS ? ONLY_THE_TERMINAL : null;
    return this.open().length > 0 ? LOOK_AGAIN_MS : undefined;
  }

  private settleRecorded(): void {
    for (const approval of this.open()) {
      const status = this.callsOf(approval).at(-1)?.status;
      // A refusal is recorded as an error. An accepted call that failed was settled by its hook before that.
      if (status) this.ledger.record([settleApproval(this.ledger.state, approval, status === 'ok')]);
    }
  }

  private passOnAnswer(dialog: CallDialog): void {
    const approval = this.identify(dialog);
    if (!approval) return;
    const known = this.seen.get(approval);
    const { answer } = approval;
    if (answer && !(known?.id === dialog.id && known.isAnswered))
      this.tui.answer({ dialog: dialog.id, allowed: answer.allowed });
    this.seen.set(approval, { id: dialog.id, at: Date.now(), isAnswered: answer !== undefined });
  }

  private settleVanished(dialogs: CallDialog[]): void {
    for (const approval of this.open()) {
      const known = this.seen.get(approval);
      if (!known || dialogs.some(({ id }) => id === known.id)) continue;
      if (known.isAnswered || Date.now() - known.at > GONE_AFTER_MS)
        this.ledger.record([
          settleApproval(this.ledger.state, approval, !known.isAnswered || approval.answer!.allowed),
        ]);
    }
  }

  /** A dialog is known by its agent's only waiting call, or else by its command. */
  private identify({ id, callIds, command }: CallDialog): OpenApproval | undefined {
    const isWaiting = (approval: OpenApproval) =>
      approval.call_id
        ? callIds.includes(approval.call_id)
        : this.callsOf(approval).some((call) => callIds.includes(call.id));
    const isIt = (approval: OpenApproval) =>
      isWaiting(approval) && (callIds.length === 1 || (command !== undefined && approval.input.command === command));
    const matches = this.open().filter(isIt);
    return this.open().find((one) => this.seen.get(one)?.id === id) ?? (matches.length === 1 ? matches[0] : undefined);
  }

  private callsOf(approval: OpenApproval) {
    return agentCalls(this.ledger.state.chat, approval);
  }

  private open(): OpenApproval[] {
    return this.ledger.state.approvals.filter(({ agent_id }) => agent_id);
  }
}
