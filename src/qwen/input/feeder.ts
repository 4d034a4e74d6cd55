import { isProcessAlive } from '../../base/process/pid.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { QueuedInput } from '../../core/state.ts';
import { allInFlight, inFlight } from '../../core/queue/queue.ts';
import { OBSTACLES } from '../tui/obstacles.ts';
import { RestClock } from '../tui/rest-clock.ts';
import { composerOf, type Screen } from '../tui/screen/screen.ts';
import type { Tui } from '../tui/tui.ts';
import { Handover, LOOK_AGAIN_MS } from './handover.ts';
import type { InputFile } from './input-file.ts';

const SECOND_LOOK_MS = 100;
/** qwen draws no composer while it starts or runs a slash command. That is told as a wait only once it lasts. */
const HIDDEN_FOR_GOOD_MS = { starting: 15_000, ready: 2000 };

/** Another way than the input file to hand qwen a message. */
export interface Sender {
  send(input: QueuedInput): Promise<void>;
}

/** Hands qwen the queued messages one at a time, when it is idle and its screen shows the composer. */
export class Feeder {
  /** Why qwen takes no input until somebody acts at the terminal. */
  terminalWait: string | null = null;
  hasComposer = false;
  private sawComposer = false;
  private composerSeenAt = 0;
  private lastKind: Screen['kind'] | undefined;
  private handover: Handover | undefined;
  private readonly hidden: RestClock;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
    private readonly input: InputFile,
    /** In place of the input file. */
    private readonly paster?: Sender,
  ) {
    this.hidden = new RestClock(tui, LOOK_AGAIN_MS);
  }

  /** Returns how soon to call again, if the state alone will not tell. */
  async feed(): Promise<number | undefined> {
    const { state } = this.ledger;
    this.followFlight();
    const isBusy = () => state.turn !== null || state.isCompacting || state.end !== null;
    if (isBusy()) return void ([this.terminalWait, this.handover] = [null, undefined]);
    if (state.queue.length === 0 && state.ready && this.sawComposer && !this.terminalWait) return undefined;

    const screen = await this.tui.look();
    // A half-drawn screen that ends in qwen's banner looks like a dialog.
    const isNewDialog = screen.kind === 'dialog' && this.lastKind !== 'dialog';
    this.lastKind = screen.kind;
    if (isNewDialog) return SECOND_LOOK_MS;
    const obstacle = await this.obstacleOn(screen);
    if (isBusy()) return 0;
    this.hasComposer = screen.kind === 'composer';
    this.sawComposer = screen.kind !== 'dialog' && state.ready;
    this.terminalWait = this.waitFor(obstacle, screen);

    // A qwen that is relaunching itself may or may not read a line, and one that it reads would be sent again.
    if (state.chat.qwenPid && !isProcessAlive(state.chat.qwenPid)) return LOOK_AGAIN_MS;
    const [handed, next] = [inFlight(state), state.queue[0]];
    if (handed) await this.follow(handed, screen);
    else if (next && state.ready && this.hasComposer && !screen.busy && !obstacle) await this.handOver(next);
    return LOOK_AGAIN_MS;
  }

  /** A message that qwen took for a `!` command has not run, and waits again. */
  private followFlight(): void {
    const { state } = this.ledger;
    const returns = allInFlight(state).map(({ input_id }) => ({ type: 'input_returned', input_id }) as const);
    this.input.takeReturned(() => this.ledger.record(returns));
    if (!inFlight(state)) this.input.announce([]);
  }

  private async obstacleOn(screen: Screen): Promise<string | undefined> {
    const { state } = this.ledger;
    const [handed, composer] = [inFlight(state), composerOf(screen)];
    if (composer) {
      this.hidden.reset();
      this.composerSeenAt = Date.now();
    }
    // A command that has run is about to be settled, and its dialog closed.
    if (handed?.submitted?.ranAt) return undefined;
    if (screen.kind === 'shell' || screen.kind === 'dialog') return OBSTACLES[screen.kind];
    if (handed && this.handover?.input === handed && this.handover.isBehindEditor) return OBSTACLES.editor;
    if (composer) return this.paster && composer.hasDraft && !handed ? OBSTACLES.draft : undefined;
    // A qwen that resumes a chat runs its start hook well before it draws anything.
    const hasDrawn = this.composerSeenAt > state.readyAt || Date.now() - state.readyAt > HIDDEN_FOR_GOOD_MS.starting;
    const isLasting =
      (await this.hidden.read()) >= HIDDEN_FOR_GOOD_MS[state.ready && hasDrawn && !handed ? 'ready' : 'starting'];
    return isLasting ? OBSTACLES.unknown : undefined;
  }

  /** The web hears of a wait only when its words change, so the count also tells a page that was opened later. */
  private waitFor(obstacle: string | undefined, { kind }: Screen): string | null {
    const { queue, ready } = this.ledger.state;
    if (!obstacle) return null;
    if (queue.length > 0)
      return `${obstacle}; ${queue.length === 1 ? '1 message is' : `${queue.length} messages are`} kept`;
    return kind === 'dialog' || (kind === 'unknown' && !ready) ? obstacle : null;
  }

  private async handOver(input: QueuedInput): Promise<void> {
    this.ledger.record([{ type: 'input_submitted', input_id: input.input_id }]);
    this.handover = undefined;
    if (!this.paster) return this.input.submit([input]);
    this.input.announce([input]);
    await this.paster.send(input);
  }

  private follow(input: QueuedInput, screen: Screen): Promise<void> {
    if (!this.paster) this.input.submit(allInFlight(this.ledger.state));
    if (this.handover?.input !== input)
      this.handover = new Handover(this.ledger, this.tui, input, () => this.paster ?? this.input.nudge());
    return this.handover.follow(screen);
  }
}
