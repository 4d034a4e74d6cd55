import { randomUUID } from 'node:crypto';
import { pollFor } from '../base/timing.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { settleApproval } from '../session/approvals.ts';
import type { Decision } from '../session/gate.ts';
import type { OpenApproval } from '../session/state.ts';
import type { Tmux } from '../tmux/tmux.ts';
import { agentCallStatus } from './agents.ts';
import type { GateRequest } from './gate-hooks.ts';
import { readAgentDialog, readScreen, type AgentDialog } from './screen.ts';

const LOOK_AGAIN_MS = 400;
/** A dialog that has only just been drawn, or is about to go, drops a key or leaves it to the next one. */
const STEADY_MS = 300;
const REDRAW_WITHIN_MS = 5000;
/** A dialog that was seen, and has been gone this long, was answered at the terminal and its tool is running. */
const GONE_AFTER_MS = 2000;
/** qwen refuses a background agent's request at once, unless that agent is set to pass it up. */
const BACKGROUND_REFUSED_MS = 2000;

const sameInput = (a: object, b: object) => JSON.stringify(a) === JSON.stringify(b);

/** A sub-agent's approvals. qwen raises no request for them, so they are followed by hook, recording and screen. */
export class AgentDialogs {
  terminalWait: string | null = null;
  private lastDialogAt = 0;
  /** One that was never seen may only be slow to be drawn. */
  private readonly seen = new WeakSet<OpenApproval>();
  private sighting: { approval?: OpenApproval; body?: string; since: number } = { since: 0 };
  /** Each gets one key at most: a second one could reach the next dialog. */
  private readonly pressed = new WeakSet<OpenApproval>();
  private readonly unconfirmed = new Map<NodeJS.Timeout, GateRequest>();

  constructor(
    private readonly ledger: Ledger,
    private readonly tmux: Tmux,
  ) {}

  /** Call before the hook gets its reply: then no dialog can show that the journal does not know of. */
  hookAnswered(request: GateRequest, decision: Decision): void {
    const { moment, subject, caller } = request;
    if (!subject.agent_id) return;
    const isThisCall = (other: Pick<OpenApproval, 'agent_id' | 'tool' | 'input'>) =>
      other.agent_id === subject.agent_id && other.tool === subject.tool && sameInput(other.input, subject.input);
    if (moment !== 'consent') {
      const accepted = this.open().find(isThisCall);
      if (accepted) this.ledger.record([settleApproval(accepted, true)]);
      for (const [timer, waiting] of this.unconfirmed) if (isThisCall(waiting.subject)) this.forget(timer);
    }
    if (decision.action !== (moment === 'consent' ? 'pass' : 'ask')) return;
    if (caller === 'agent') return this.ask(request);
    const timer = setTimeout(() => {
      this.forget(timer);
      if (!agentCallStatus(this.ledger.state.chat, subject)) this.ask(request);
    }, BACKGROUND_REFUSED_MS);
    this.unconfirmed.set(timer, request);
  }

  /** Returns how soon to call again, while any is open. */
  async follow(): Promise<number | undefined> {
    for (const approval of this.open()) {
      const status = agentCallStatus(this.ledger.state.chat, approval);
      // A refusal is recorded as an error. An accepted call that failed was settled by its hook before that.
      if (status) this.ledger.record([settleApproval(approval, status === 'ok')]);
    }
    const before = this.open();
    if (before.length === 0) {
      this.terminalWait = null;
      return undefined;
    }
    const capture = await this.tmux.capture();
    if (this.open().some((approval, index) => approval !== before[index])) return 0;
    const dialog = readAgentDialog(capture.lines);
    if (dialog || readScreen(capture).confirming) this.lastDialogAt = Date.now();
    if (Date.now() - this.lastDialogAt > GONE_AFTER_MS) {
      const gone = this.open().filter((approval) => this.seen.has(approval) && !approval.background);
      this.ledger.record(gone.map((approval) => settleApproval(approval, true)));
    }

    const shown = dialog && this.identify(dialog.body);
    if (shown) this.seen.add(shown);
    if (shown !== this.sighting.approval || dialog?.body !== this.sighting.body)
      this.sighting = { approval: shown, body: dialog?.body, since: Date.now() };
    if (dialog && shown?.answer && !this.pressed.has(shown) && Date.now() - this.sighting.since >= STEADY_MS)
      await this.enter(shown, shown.answer.allowed, dialog);

    const isStuck = shown
      ? this.pressed.has(shown) && this.open().includes(shown)
      : this.open().some(({ answer, background }) => answer ?? background);
    this.terminalWait = isStuck ? "the terminal, the only safe place to answer this sub-agent's request" : null;
    return LOOK_AGAIN_MS;
  }

  /** The answer counts once its dialog is gone, so that this dialog is never taken for the next approval's. */
  private async enter(approval: OpenApproval, allowed: boolean, { body, yes, no }: AgentDialog): Promise<void> {
    this.pressed.add(approval);
    await this.tmux.press(allowed ? yes : no);
    const isOpen = () => this.open().includes(approval);
    const isGone = async () => !isOpen() || readAgentDialog((await this.tmux.capture()).lines)?.body !== body;
    if ((await pollFor(isGone, { timeoutMs: REDRAW_WITHIN_MS, everyMs: 40 })) && isOpen())
      this.ledger.record([settleApproval(approval, allowed)]);
  }

  /** The dialog has no id. It is known when only one can be showing, or by a command that it shows whole. */
  private identify(body: string): OpenApproval | undefined {
    const { approvals } = this.ledger.state;
    const squeezed = (text: unknown) => String(text).replaceAll(/\s/g, '');
    // A policy's question shows its reason in the command's place.
    const couldBe = ({ tool, input, check_id }: OpenApproval) =>
      tool !== 'run_shell_command' ||
      check_id !== undefined ||
      squeezed(body).includes(squeezed(input.command).slice(0, 40));
    const matches = approvals.filter((approval) =>
      approvals.length === 1 ? couldBe(approval) : squeezed(approval.input.command) === squeezed(body),
    );
    return matches.length === 1 && matches[0]?.agent_id ? matches[0] : undefined;
  }

  private ask({ subject: { tool, input, agent_id }, caller, callId }: GateRequest): void {
    const background = caller === 'background' || undefined;
    this.ledger.record([
      { type: 'approval_asked', approval_id: randomUUID(), call_id: callId ?? '', tool, input, agent_id, background },
    ]);
  }

  private forget(timer: NodeJS.Timeout): void {
    clearTimeout(timer);
    this.unconfirmed.delete(timer);
  }

  private open(): OpenApproval[] {
    return this.ledger.state.approvals.filter(({ agent_id }) => agent_id);
  }
}
