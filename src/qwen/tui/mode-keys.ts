import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failure.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { isDialogTool } from '../../core/consent/decisions.ts';
import { isApprovalMode, pressesBetween, type ApprovalMode } from '../../core/modes.ts';
import { modeOn, type ModeWatch } from './mode-watch.ts';
import { OBSTACLES } from './obstacles.ts';
import { isAsking, type Screen } from './screen/screen.ts';
import type { Keyboard, Tui } from './tui.ts';

const SHOWN_WITHIN_MS = 1500;
/** A hook has 50 s, of which a verdict may have taken 45. */
const LONGEST_HOLD_MS = 4000;

/**
 * Switches the approval mode with Shift+Tab, which qwen also takes during a turn. The way may lead through
 * wider modes, and two things keep a call from slipping by there. The presses go in one write, so qwen handles them
 * all before it judges another call. And since qwen approves the calls that wait as it passes auto-edit or YOLO, none
 * may wait: the hook that comes before a dialog gets no reply until the switch is over.
 */
export class ModeKeys {
  private switching: Promise<unknown> | undefined;
  /** Calls whose hook has let qwen ask, and whose approval is not in the journal yet. */
  private dialogsDue = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
    private readonly watch: ModeWatch,
  ) {
    ledger.on('recorded', (events) => {
      for (const { type } of events) {
        if (type === 'approval_asked') this.dialogsDue = Math.max(0, this.dialogsDue - 1);
        if (type === 'tool_result' || type === 'turn_end') this.dialogsDue = 0;
      }
    });
  }

  /** Await this before a hook's reply lets the main agent's dialog open. */
  async beforeDialog(): Promise<void> {
    if (this.switching) await Promise.race([this.switching, sleep(LONGEST_HOLD_MS)]);
    this.dialogsDue++;
  }

  /** Resolves to whether qwen shows `mode` after a command that was to set it. */
  async confirm(mode: ApprovalMode): Promise<boolean> {
    const isShown = await this.tui.until((screen) => modeOn(screen) === mode, SHOWN_WITHIN_MS);
    if (isShown) this.watch.note(mode);
    return isShown === true;
  }

  /** Resolves once qwen shows `mode`. */
  async switchTo(mode: ApprovalMode): Promise<void> {
    const switched = this.tui.withKeyboard((keyboard) => this.press(keyboard, mode));
    const over = (this.switching = switched.catch(() => {}));
    await over;
    if (this.switching === over) this.switching = undefined;
    return switched;
  }

  private async press(keyboard: Keyboard, mode: ApprovalMode): Promise<void> {
    const pulse = await this.tui.pulse();
    const isStuck = pulse === 'frozen' || pulse === 'editor';
    const from = isStuck ? undefined : await this.tui.until((screen) => this.startOn(screen, mode), SHOWN_WITHIN_MS);
    if (!from) throw await this.refusal(isStuck);
    if (from !== mode) await keyboard.press(...Array<string>(pressesBetween(from, mode)).fill('BTab'));
    // What follows a switch to YOLO can cover the footer again, so the mode is noted as soon as it shows.
    if (await this.tui.until((screen) => modeOn(screen) === mode)) return this.watch.note(mode);
    this.watch.note(modeOn(await this.tui.look()));
    const hint = 'qwen allows only plan and default in a folder that it does not trust. Look at the terminal.';
    throw new Failure('not_switched', `Shift+Tab was pressed, and qwen has not shown the mode ${mode}.`, hint);
  }

  /** The mode to count the presses from, if they are safe now. */
  private startOn(screen: Screen, target: ApprovalMode): ApprovalMode | undefined {
    const { approvals, asks, approvalMode } = this.ledger.state;
    const waiting = approvals.filter(({ agent_id }) => !agent_id);
    if (this.dialogsDue + waiting.length === 0 || modeOn(screen) === target) return modeOn(screen);
    // A dialog hides the footer. No mode is wider than YOLO, which answers qwen's own questions and so uncovers it.
    const isOnlyConsent =
      asks.length === 0 && approvals.every(({ tool, agent_id }) => !agent_id && !isDialogTool(tool));
    const mayPress = target === 'yolo' && screen.kind === 'approval' && waiting.length > 0 && isOnlyConsent;
    return mayPress && isApprovalMode(approvalMode) && approvalMode !== target ? approvalMode : undefined;
  }

  private async refusal(isStuck: boolean): Promise<Failure> {
    const screen = await this.tui.look();
    const refuse = (cause: string, hint: string) =>
      new Failure('not_switched', `The mode is unchanged: ${cause}.`, hint);
    if (isStuck) return refuse('qwen is suspended, or waits for an editor', 'Look at the terminal.');
    if (isAsking(screen) || this.dialogsDue > 0 || this.ledger.state.approvals.length > 0)
      return refuse('a call waits for an answer, and a switch could approve it', 'Answer it, then switch.');
    if (screen.kind === 'shell' || screen.kind === 'dialog' || screen.kind === 'unknown')
      return refuse(`it waits for ${OBSTACLES[screen.kind]}`, 'Try again after that.');
    return refuse("qwen's footer does not show it", 'Use Shift+Tab at the terminal.');
  }
}
