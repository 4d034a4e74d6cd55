import type { SessionState } from '../../core/state.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { RestClock } from '../tui/rest-clock.ts';
import type { Tui } from '../tui/tui.ts';
import { needsGuard } from './dialog-answerer.ts';
import type { InputFile } from './input-file.ts';

/** qwen may never acknowledge a decline. After four of its polls it has read it. */
const DECLINE_READ_MS = 2000;
const LOOK_AGAIN_MS = 250;

/**
 * Passes answers to qwen one at a time: on qwen 0.24.4, confirmations that are read in one poll
 * run each of their tools several times.
 */
export class Confirmer {
  private readonly sinceWritten: RestClock;

  constructor(
    private readonly state: SessionState,
    private readonly input: InputFile,
    tui: Pick<Tui, 'pulse'>,
    private readonly dialect: Dialect,
  ) {
    this.sinceWritten = new RestClock(tui, LOOK_AGAIN_MS);
  }

  /** Returns how soon to call again, if the state alone will not tell. */
  async confirm(): Promise<number | undefined> {
    const unsettled = this.answers().filter(({ id }) => this.input.has(id));
    const unwritten = () => this.answers().find(({ id }) => !this.input.has(id));
    if (!unwritten() || unsettled.some(({ allowed }) => allowed)) return undefined;
    if (unsettled.length > 0 && (await this.sinceWritten.read()) < DECLINE_READ_MS) return LOOK_AGAIN_MS;

    const next = unwritten();
    if (!next) return undefined;
    this.input.writeOnce(next.id, { type: 'confirmation_response', request_id: next.id, allowed: next.allowed });
    this.sinceWritten.reset();
    return LOOK_AGAIN_MS;
  }

  /** A sub-agent's dialog and the answers to a form go through the guard instead. */
  private answers(): { id: string; allowed: boolean }[] {
    return this.state.approvals.flatMap((one) =>
      one.answer && !one.agent_id && !needsGuard(one, this.dialect) ? [{ id: one.approval_id, ...one.answer }] : [],
    );
  }
}
