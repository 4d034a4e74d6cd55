import { randomUUID } from 'node:crypto';
import { Failure } from '../../base/failure.ts';
import { pollFor } from '../../base/timing.ts';
import { required } from '../../bridge/bridge.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { CommandResult } from '../../core/commands.ts';
import type { SessionEvent } from '../../core/events.ts';
import { APPROVAL_MODES, isApprovalMode, type ApprovalMode } from '../../core/modes.ts';
import { offeredModels } from '../../qwen/models.ts';
import type { QwenSide } from '../qwen-side.ts';
import { QueueCommands } from './queue-commands.ts';

/** The built-in server waits 30 s for its runner's reply. */
const RAN_WITHIN_MS = 25_000;

/** Switches a session's approval mode and its model. */
export class Switches {
  constructor(
    private readonly ledger: Ledger,
    private readonly qwen: QwenSide,
  ) {}

  /** The names of the models to choose from. */
  readonly modelOptions = (): string[] => [...this.offered().keys()];

  /** Resolves only once qwen has shown the mode. */
  async setMode(mode: string): Promise<CommandResult> {
    if (!isApprovalMode(mode))
      throw new Failure('usage', `There is no approval mode "${mode}".`, `Choose from: ${APPROVAL_MODES.join(', ')}.`);
    if (!this.qwen.dialect.switchesMode)
      throw new Failure(
        'not_switched',
        'This qwen has other modes than omni-qwen knows.',
        'Use Shift+Tab at the terminal, or upgrade.',
      );
    // The slash command passes through no other mode, but qwen runs it only between turns.
    await (this.isFree ? this.setModeByCommand(mode) : this.qwen.modeKeys.switchTo(mode));
    return { done: true };
  }

  /** `done` is false if the switch waits in the queue. Without a name, it only lists. */
  async setModel(name: string | undefined): Promise<CommandResult> {
    const offered = this.offered();
    const models = [...offered.keys()];
    const { model, queue } = this.ledger.state;
    if (name === undefined || (name === model && queue.length === 0)) return { done: true, models };
    if (!offered.has(name)) {
      const choice = models.length > 0 ? `Choose from: ${models.join(', ')}. To add one, list` : 'List';
      throw new Failure('usage', `qwen offers no model "${name}".`, `${choice} it in qwen's setting modelProviders.`);
    }
    const isFree = this.isFree;
    const id = this.queue(`/model ${offered.get(name)}`);
    const output = isFree ? await this.outputOf(id) : undefined;
    if (output === undefined) {
      const text = 'qwen switches models only between turns, so this waits behind the turn and any earlier messages.';
      this.ledger.record([{ type: 'notice', code: 'model_waits', title: `The model will change to ${name}`, text }]);
      return { done: false, models };
    }
    if (this.ledger.state.model === name) return { done: true, models };
    throw new Failure('not_switched', `qwen has not switched to ${name}.`, output);
  }

  private get isFree(): boolean {
    const { ready, turn, queue, isCompacting } = this.ledger.state;
    return ready && !turn && !isCompacting && queue.length === 0 && !this.qwen.terminalWait;
  }

  private offered(): Map<string, string> {
    return offeredModels({ workspace: required(this.ledger.bridge.session).workspace, env: process.env });
  }

  private async setModeByCommand(mode: ApprovalMode): Promise<void> {
    const output = await this.outputOf(this.queue(`/approval-mode ${mode}`));
    if (output === undefined) {
      const hint = `It waits for ${this.qwen.terminalWait ?? 'qwen to be idle'}. \`omni-qwen status\` shows when it has.`;
      throw new Failure('timeout', `The switch to ${mode} is queued, and has not happened yet.`, hint);
    }
    if (!(await this.qwen.modeKeys.confirm(mode)))
      throw new Failure('not_switched', `qwen has not switched to ${mode}.`, output);
  }

  /** As a script's message, since no page waits for its echo and a Stop must not withdraw it. */
  private queue(text: string): string {
    const message = { type: 'send', input_id: `script_${randomUUID()}`, text, origin: 'script' } as const;
    const { refusal } = new QueueCommands(this.ledger, false).send(message);
    if (refusal) throw new Failure('not_queued', refusal, 'Check the session with `omni-qwen status`.');
    return message.input_id;
  }

  /** What qwen said to a queued slash command. Undefined if that is held up. */
  private async outputOf(id: string): Promise<string | undefined> {
    let output: string | undefined;
    const see = (events: SessionEvent[]) => {
      for (const event of events) {
        if (event.type === 'command' && event.input_id === id) output = event.output;
        if (event.type === 'input_withdrawn' && event.input_id === id) output = event.reason;
      }
    };
    this.ledger.on('recorded', see);
    await pollFor(() => output !== undefined || this.qwen.terminalWait, { timeoutMs: RAN_WITHIN_MS });
    this.ledger.off('recorded', see);
    return output;
  }
}
