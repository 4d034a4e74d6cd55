import type { Bridge } from '../bridge/bridge.ts';
import { callDaemon } from './daemon-call.ts';
import type { Deadline } from './deadline.ts';
import { note } from './output.ts';
import type { SessionView } from './view.ts';

export interface OnApprovalOption {
  onApproval?: 'wait' | 'deny' | 'fail';
}

/** What a waiting command does about a session that is held up: it names the cause, and applies --on-approval. */
export class HoldUps {
  private named: string | null = null;

  constructor(
    private readonly bridge: Bridge,
    private readonly onApproval: OnApprovalOption['onApproval'],
    private readonly deadline: Deadline,
  ) {}

  /** For the message of a timeout. */
  readonly awaited = (): string => this.named ?? 'the turn to end';

  /** Returns whether to stop waiting. `mayDeny` is false while the turn is somebody else's. */
  async handle(session: SessionView, mayDeny: boolean): Promise<boolean> {
    const { waiting_on, status, pending_approvals: approvals, url } = session;
    const isDenying = this.onApproval === 'deny' && mayDeny && approvals.length > 0;
    if (waiting_on && waiting_on !== this.named && !isDenying) note(`The session waits for ${waiting_on}: ${url}`);
    this.named = waiting_on;
    if (isDenying)
      for (const { id } of approvals)
        await callDaemon(this.bridge, { type: 'answer', id, allowed: false }, this.deadline);
    // A dialog that only the terminal can answer cannot be denied either.
    const isStuck = this.onApproval === 'fail' || (this.onApproval === 'deny' && approvals.length === 0);
    return status === 'needs_input' && isStuck;
  }
}
