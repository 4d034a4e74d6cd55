import type { SessionState } from '../session/state.ts';
import type { InputFile } from './input.ts';

/** qwen may never acknowledge a decline. After four of its polls it has read it. */
const DECLINE_READ_MS = 2000;

/**
 * Passes answers to qwen one at a time: on qwen 0.24.4, confirmations that are read in one poll
 * run each of their tools several times.
 */
export class Confirmer {
  private lastWrittenAt = Date.now();

  constructor(
    private readonly state: SessionState,
    private readonly input: InputFile,
  ) {}

  /** Returns how soon to call again, if the state alone will not tell. */
  confirm(): number | undefined {
    // A sub-agent's dialog and the answers to a form go by keys instead.
    const answered = this.state.approvals.flatMap(({ approval_id: id, answer, agent_id, tool }) =>
      answer && !agent_id && !(answer.allowed && tool === 'ask_user_question') ? [{ id, ...answer }] : [],
    );
    const unsettled = answered.filter(({ id }) => this.input.has(id));
    if (unsettled.some(({ allowed }) => allowed)) return undefined;
    const waitMs = this.lastWrittenAt + DECLINE_READ_MS - Date.now();
    if (unsettled.length > 0 && waitMs > 0) return waitMs;

    const next = answered.find(({ id }) => !this.input.has(id));
    if (!next) return undefined;
    this.input.writeOnce(next.id, { type: 'confirmation_response', request_id: next.id, allowed: next.allowed });
    this.lastWrittenAt = Date.now();
    return DECLINE_READ_MS;
  }
}
