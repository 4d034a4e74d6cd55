import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { required } from '../bridge/bridge.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { agentFolder } from '../qwen/agents/records.ts';
import { scratchFolder } from '../qwen/scratch.ts';

const AGENT_TOOLS = ['agent', 'task', 'send_message'];
const AWAIT_AGENT_MS = 300;

/** Follows what qwen writes beside its recording. The readers are loaded once there is something to read. */
export class SideRecords {
  private seen = { seq: 0, idleAt: 0, shellHistoryAt: 0 };

  constructor(private readonly ledger: Ledger) {}

  /** Returns how soon to call again, if the recording will not tell. */
  async read(): Promise<number | undefined> {
    const { recording } = this.ledger.state.chat;
    if (!recording) return undefined;
    await this.readShellCommands(recording);
    return this.readAgents();
  }

  private async readShellCommands(recording: string): Promise<void> {
    const { position, readyAt } = this.ledger.state;
    if (position.idle_at === this.seen.idleAt) return;
    this.seen.idleAt = position.idle_at;
    const scratch = scratchFolder({ workspace: required(this.ledger.bridge.session).workspace, recording });
    const changedAt = statSync(join(scratch, 'shell_history'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changedAt <= Math.max(readyAt, this.seen.shellHistoryAt)) return;
    this.seen.shellHistoryAt = changedAt;
    (await import('../qwen/read/shell-commands.ts')).recordShellCommands(this.ledger, scratch);
  }

  private async readAgents(): Promise<number | undefined> {
    const { seq, chat, turn, agents } = this.ledger.state;
    const isAwaited = turn?.calls.some(({ tool }) => AGENT_TOOLS.includes(tool));
    if (seq === this.seen.seq && !isAwaited && !agents.known.some(({ isRunning }) => isRunning)) return undefined;
    this.seen.seq = seq;
    const againInMs = existsSync(agentFolder(chat))
      ? (await import('../qwen/agents/follower.ts')).followAgents(this.ledger)
      : undefined;
    return againInMs ?? (isAwaited ? AWAIT_AGENT_MS : undefined);
  }
}
