import type { OpenApproval, SessionState } from '../../core/state.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { RestClock } from '../tui/rest-clock.ts';
import type { Tui } from '../tui/tui.ts';

const LOOK_AGAIN_MS = 100;
const HIDDEN_FOR_GOOD_MS = 3000;

const UNANSWERED = 'the terminal, where the question still has to be answered';

/** Whether the main agent's dialog takes this answer from the guard. qwen's input file carries only a yes or a no. */
export function needsGuard({ answer, tool }: OpenApproval, { input }: Dialect): boolean {
  return input !== 'file' || (answer?.allowed === true && tool === 'ask_user_question');
}

/** Passes on the remote answers that the input file cannot, one at a time. */
export class DialogAnswerer {
  terminalWait: string | null = null;
  private current: { approval: OpenApproval; isSent: boolean } | undefined;
  private readonly unsettled: RestClock;

  constructor(
    private readonly state: SessionState,
    private readonly tui: Tui,
    private readonly dialect: Dialect,
  ) {
    this.unsettled = new RestClock(tui, LOOK_AGAIN_MS);
  }

  /** Returns how soon to call again, while an answer waits for qwen. */
  async passOn(): Promise<number | undefined> {
    const approval = this.state.approvals.find((one) => one.answer && !one.agent_id && needsGuard(one, this.dialect));
    if (!approval?.answer) return void (this.terminalWait = null);
    if (this.current?.approval !== approval) {
      this.current = { approval, isSent: false };
      this.unsettled.reset();
    }
    const dialog = (await this.tui.look()).dialogs.find(({ callIds }) => callIds.includes(approval.call_id));
    if (dialog && !this.current.isSent) {
      const { allowed, choices } = approval.answer;
      this.tui.answer({ dialog: dialog.id, allowed, answers: choices?.map((picked) => picked.join(', ')) });
      this.current.isSent = true;
    }
    const isTaken = this.current.isSent && !dialog;
    this.terminalWait = !isTaken && (await this.unsettled.read()) >= HIDDEN_FOR_GOOD_MS ? UNANSWERED : null;
    return LOOK_AGAIN_MS;
  }
}
