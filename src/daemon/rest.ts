// A session that nobody needs comes to rest: one that a host started when it has long been idle, and one that was
// started for guests when the last has left.
import { isHeld } from '../base/process/lifeline.ts';
import { Job } from '../base/timing.ts';
import { required } from '../bridge/bridge.ts';
import { HostFiles } from '../bridge/host-files.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { sendersOf } from '../core/queue/queue.ts';
import type { Activity } from '../core/status.ts';
import { takeStep } from '../lifecycle/life.ts';
import { dependentsOf } from '../lifecycle/lookup.ts';
import { viewOf } from '../lifecycle/view.ts';
import type { QwenProcess } from '../qwen/launch/process.ts';
import { bareComposerOf } from '../qwen/tui/screen/screen.ts';
import type { Tui } from '../qwen/tui/tui.ts';
import { Shells } from '../tmux/shells.ts';
import type { Log } from './log.ts';

const ASLEEP = 'The session fell asleep. The next message from the web wakes it.';
/** A timer cannot wait for much longer. */
const LONGEST_WAIT_MS = 24 * 60 * 60_000;
const LOOK_FOR_GUESTS_MS = 1000;

interface Parts {
  ledger: Ledger;
  qwen: QwenProcess;
  tui: Tui;
  activity: () => Activity;
  /** Whether a message from the web is on its way into the queue. */
  isReceiving: () => boolean;
  /** Closes the tunnel, so that the server wakes the session for its next message. */
  hangUp: () => void;
  log: Log;
}

export class Rest {
  private activeAt = Date.now();
  private readonly caller = { workspace: '/', env: process.env };

  constructor(private readonly parts: Parts) {}

  start(): void {
    const { ledger } = this.parts;
    const { hosted, for_guests } = required(ledger.bridge.launch);
    const afterMs = hosted?.sleep_after_ms;
    ledger.on('recorded', () => (this.activeAt = Date.now()));
    if (afterMs) this.repeat(() => this.sleepIfIdle(afterMs));
    if (for_guests) this.repeat(() => this.endIfUnvisited());
  }

  /** Ends the session unless anybody but the sender of this message needs it. Resolves to whether it is ending. */
  leave(inputId: string | undefined): Promise<boolean> {
    const { state } = this.parts.ledger;
    return this.retire(() => this.isUnvisited() && sendersOf(state).every((sender) => sender === inputId));
  }

  private isUnvisited(): boolean {
    const { bridge } = this.parts.ledger;
    return bridge.launch.read()?.for_guests === true && !isHeld(bridge.guests);
  }

  private async endIfUnvisited(): Promise<number | undefined> {
    const isFree = () => this.isUnvisited() && this.parts.activity().status === 'idle';
    if (isFree()) await this.retire(isFree);
    return this.parts.ledger.bridge.launch.read()?.for_guests ? LOOK_FOR_GUESTS_MS : undefined;
  }

  private async sleepIfIdle(afterMs: number): Promise<number> {
    const leftMs = () => this.activeAt + afterMs - Date.now();
    const isFree = () => leftMs() <= 0 && !this.hasWork();
    if (leftMs() <= 0 && ((await this.isKeptAwake()) || !(await this.retire(isFree, ASLEEP))))
      this.activeAt = Date.now();
    return Math.min(leftMs() > 0 ? leftMs() : afterMs, LONGEST_WAIT_MS);
  }

  private hasWork(): boolean {
    const { backgroundTasks, agents } = this.parts.ledger.state;
    const isBusy = this.parts.activity().status !== 'idle';
    return Boolean(isBusy || backgroundTasks || agents.known.some(({ isRunning }) => isRunning));
  }

  /** Whether sleep would lose something, or no host could wake the session. */
  private async isKeptAwake(): Promise<boolean> {
    const { tui, qwen, ledger } = this.parts;
    const session = required(ledger.bridge.session);
    const [screen, isAttended, shells] = await Promise.all([
      tui.look(),
      tui.isAttended(),
      new Shells(qwen.tmux).keys(),
    ]);
    const isInUse = dependentsOf(session.id, this.caller).some((one) =>
      ['running', 'needs_input'].includes(viewOf(one).status),
    );
    return (
      !bareComposerOf(screen) ||
      isAttended ||
      shells.length > 0 ||
      isInUse ||
      !HostFiles.of(session, process.env).onlineId
    );
  }

  /** No message can be accepted between the last look and the request to stop, since nothing is awaited there. */
  private retire(isFree: () => boolean, message?: string): Promise<boolean> {
    const { ledger, qwen, isReceiving, hangUp } = this.parts;
    const retire = async () => {
      if (isReceiving() || !isFree()) return false;
      qwen.requestStop('stopped', message);
      hangUp();
      await qwen.close();
      return true;
    };
    return takeStep(ledger.bridge, 'rest', { retire, none: () => true }, this.caller);
  }

  /** `look` resolves to how soon it is to run again. */
  private repeat(look: () => Promise<number | undefined>): void {
    const { ledger, log } = this.parts;
    const job: Job = new Job(
      async () => {
        const againInMs = ledger.state.end ? undefined : await look();
        if (againInMs !== undefined) job.wakeIn(againInMs);
      },
      (error) => log.problem('ending a session that nobody needs', error),
    );
    job.wake();
  }
}
