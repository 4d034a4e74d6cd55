import { isProcessAlive } from '../base/pid.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { commandTurn, inFlight, isCommand, withdraw } from '../session/queue.ts';
import type { QueuedInput } from '../session/state.ts';
import type { Tmux } from '../tmux/tmux.ts';
import { outputOnScreen } from './command-output.ts';
import type { InputFile } from './input.ts';
import type { Paster } from './older/paster.ts';
import { awaitScreen, readScreen, type Screen } from './screen.ts';

const LOOK_AGAIN_MS = 500;
const SECOND_LOOK_MS = 100;
/** qwen shows a message within 700 ms. One that it has not shown after this long, it never will. */
const SHOW_WITHIN_MS = 8000;
const DRAWN_WITHIN_MS = 700;
const BLANK_AFTER_MS = 3000;
/** A screen that is caught halfway through a redraw may be in shell mode. One that stays unknown is a screen reader's. */
const UNKNOWN_FOR_GOOD_MS = 1500;

const WAITS: Partial<Record<Screen['focus'], string>> = {
  shell: 'the terminal, which is in ! shell mode (Escape there leaves it)',
  dialog: 'the terminal, where qwen shows a dialog such as sign-in or folder trust',
};

const DRAFT_WAIT = 'the terminal, where the composer holds a draft (send or delete it)';

/** The web hears of a wait only when its words change, so the count also tells a page that was opened later. */
function terminalWaitFor({ focus }: Screen, waiting: number, isDraftInTheWay: boolean): string | null {
  const cause = WAITS[focus] ?? (isDraftInTheWay ? DRAFT_WAIT : undefined);
  if (cause && waiting > 0) return `${cause}; ${waiting === 1 ? '1 message is' : `${waiting} messages are`} kept`;
  return (focus === 'dialog' && cause) || null;
}

/** Hands qwen the queued messages one at a time, when it is idle and its composer would take them. */
export class Feeder {
  /** Why qwen takes no input until somebody acts at the terminal. */
  terminalWait: string | null = null;
  hasComposer = false;
  private sawComposer = false;
  private quietSince: number | undefined;
  private unknownSince: number | undefined;
  private lastFocus: Screen['focus'] | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly tmux: Tmux,
    private readonly input: InputFile,
    /** In basic mode, in place of the input file. */
    private readonly paster?: Paster,
  ) {}

  /** Returns how soon to call again, if the state alone will not tell. */
  async feed(): Promise<number | undefined> {
    const { state } = this.ledger;
    const isBusy = () => state.turn !== null || state.isCompacting || state.end !== null;
    if (isBusy()) {
      this.terminalWait = null;
      this.quietSince = undefined;
      return undefined;
    }
    if (state.queue.length === 0 && state.ready && this.sawComposer && !this.terminalWait) return undefined;

    const captured = await this.tmux.capture();
    const screen = readScreen(captured);
    if (isBusy()) return 0;
    // A half-drawn screen that ends in qwen's banner looks like a dialog.
    const isNewDialog = screen.focus === 'dialog' && this.lastFocus !== 'dialog';
    this.lastFocus = screen.focus;
    if (isNewDialog) return SECOND_LOOK_MS;
    const ranAt = inFlight(state)?.submitted?.ranAt;
    if (ranAt && !screen.busy) return this.settleFromScreen(ranAt, screen, captured.lines);
    const [next] = state.queue;
    this.hasComposer = screen.focus === 'composer';
    this.sawComposer = screen.focus !== 'dialog' && state.ready;
    const handed = inFlight(state);
    const isDraftInTheWay = this.paster !== undefined && screen.hasDraft && !handed;
    this.terminalWait = terminalWaitFor(screen, state.queue.length, isDraftInTheWay);
    this.unknownSince = screen.focus === 'unknown' ? (this.unknownSince ?? Date.now()) : undefined;
    const isUnknownForGood = Date.now() - (this.unknownSince ?? Infinity) >= UNKNOWN_FOR_GOOD_MS;
    const canTake = !this.terminalWait && !screen.busy && (this.hasComposer || (isUnknownForGood && !this.paster));

    // A qwen that is relaunching itself may or may not read a line, and one that it reads would be sent again.
    if (state.chat.qwenPid && !isProcessAlive(state.chat.qwenPid)) return LOOK_AGAIN_MS;
    if (handed) {
      if (!this.paster) this.write(handed);
      this.settleIfLost(handed, screen);
    } else if (next && state.ready && canTake) {
      this.ledger.record([{ type: 'input_submitted', input_id: next.input_id }]);
      this.quietSince = undefined;
      if (this.paster) await this.paster.send(next);
      else this.write(next);
    }
    return LOOK_AGAIN_MS;
  }

  private write({ submitted, text }: QueuedInput): void {
    this.input.writeOnce(`submit-${submitted?.seq}`, { type: 'submit', text });
  }

  /** A dialog that a remote command opened would hold up all that follows, so it is read and closed. */
  private async settleFromScreen(ranAt: number, { focus }: Screen, lines: string[]): Promise<number> {
    const input = inFlight(this.ledger.state);
    if (!input) return 0;
    const output = outputOnScreen(input.text, lines, focus === 'dialog');
    if (Date.now() - ranAt < (output ? DRAWN_WITHIN_MS : BLANK_AFTER_MS)) return DRAWN_WITHIN_MS / 2;
    this.ledger.record(commandTurn(input, output));
    if (focus !== 'dialog') return 0;
    await this.tmux.press('Escape');
    await awaitScreen(this.tmux, (now) => now.focus !== 'dialog', 2000);
    return 0;
  }

  private settleIfLost(input: QueuedInput, screen: Screen): void {
    this.quietSince = screen.busy || screen.focus === 'dialog' ? undefined : (this.quietSince ?? Date.now());
    if (this.quietSince === undefined || Date.now() - this.quietSince < SHOW_WITHIN_MS) return;
    const reason =
      screen.focus === 'shell'
        ? 'The terminal entered ! shell mode as this was handed over, so it may have run as a shell command.'
        : 'qwen did not take it. It may be in the composer at the terminal.';
    this.ledger.record(isCommand(input.text) ? commandTurn(input) : [withdraw(input, reason)]);
  }
}
