import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, sizeOf } from '../../base/files.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { readLines } from '../../bridge/lines.ts';
import type { SessionState } from '../../core/state.ts';
import { inFlight } from '../../core/queue/queue.ts';
import { launchFiles } from '../launch-files.ts';
import type { InputFile } from './input-file.ts';
import { bareComposerOf, type Composer } from '../tui/screen/screen.ts';
import { repositoryOf } from '../worktrees.ts';
import type { Tui } from '../tui/tui.ts';

const TAIL_BYTES = 16 * 1024;
/** The stream's last lines can trail the end of their turn. */
const TRAILS_BY_MS = 3000;
const LOOK_AGAIN_MS = 2000;
const RETURN_AGAIN_MS = 200;
const MAX_FILE_BYTES = 8 * 1024 * 1024;

type Chat = Pick<SessionState['chat'], 'id' | 'recording'>;

const STREAM_LOST = {
  type: 'notice',
  code: 'stream_lost',
  title: 'Live text and approval cards are paused',
  text: 'qwen closed its event stream after a very large message. The transcript goes on, and approvals wait at the terminal. qwen is restarted with its history once it is idle and nobody is attached.',
} as const;

/**
 * Tends qwen's event stream between turns. qwen 0.24.4 closes it for good, and silently, after an
 * event of over 1 MiB, and only a new qwen opens it again.
 */
export class StreamKeeper {
  private checkedTurn: number | undefined;
  private doubtedAt: number | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
    private readonly input: InputFile,
  ) {}

  /** `isHolding` means that no message should be handed over just now. */
  async tend(): Promise<{ isHolding: boolean; againInMs?: number }> {
    const { state } = this.ledger;
    if (!this.isIdle()) return { isHolding: false };
    if (state.leftChat && !this.hasMadeWorktree) return this.returnTo(state.leftChat);
    if (!state.streamLost && state.lastTurn?.id !== this.checkedTurn) {
      this.doubtedAt = this.hasLastReply() ? undefined : (this.doubtedAt ?? Date.now());
      if (this.doubtedAt && Date.now() - this.doubtedAt < TRAILS_BY_MS) return { isHolding: true, againInMs: 50 };
      if (this.doubtedAt) this.ledger.record([STREAM_LOST]);
      else this.trim();
      this.checkedTurn = state.lastTurn?.id;
      this.doubtedAt = undefined;
    }
    if (!state.streamLost || this.hasMadeWorktree) return { isHolding: false };
    const composer = await this.unattendedComposer();
    const isRelaunching = composer !== undefined && this.isIdle();
    // No hook tells of a change of mode before the next prompt, so the footer is more recent.
    if (isRelaunching) this.relaunch(state.chat, composer.approvalMode ?? state.approvalMode);
    return { isHolding: isRelaunching, againInMs: LOOK_AGAIN_MS };
  }

  /** A qwen that restarted itself is in the chat of its command line, which `/clear` or `/resume` had left. */
  private async returnTo(chat: Chat): Promise<{ isHolding: boolean; againInMs: number }> {
    const composer = bareComposerOf(await this.tui.look());
    if (composer && this.isIdle()) this.relaunch(chat, composer.approvalMode ?? this.ledger.state.approvalMode);
    return { isHolding: true, againInMs: RETURN_AGAIN_MS };
  }

  /** A new qwen would look for the chat in the repository, and may make another worktree. */
  private get hasMadeWorktree(): boolean {
    return repositoryOf(this.ledger.state.movedTo ?? '') !== undefined;
  }

  private isIdle(): boolean {
    const { state } = this.ledger;
    return state.ready && !state.turn && !inFlight(state) && state.approvals.length === 0;
  }

  private get path(): string {
    return join(this.ledger.bridge.qwenDir, this.ledger.state.position.stream.file);
  }

  /** A stream that lives has the end of each reply that the recording has. */
  private hasLastReply(): boolean {
    const { lastTurn, position, readyAt } = this.ledger.state;
    const size = sizeOf(this.path);
    const isTrimmed = size < position.stream.offset;
    if (!lastTurn?.completion || lastTurn.at < readyAt || isTrimmed) return true;
    const tail = [...readLines(this.path, Math.max(0, size - TAIL_BYTES))];
    return (
      statSync(this.path).mtimeMs >= lastTurn.at && tail.some(({ text }) => text?.includes('"type":"message_stop"'))
    );
  }

  /** qwen goes on writing at its old offset, so the file keeps its length and gives back its disk space. */
  private trim(): void {
    const { size, blocks } = statSync(this.path, { throwIfNoEntry: false }) ?? {};
    if (size === this.ledger.state.position.stream.offset && (blocks ?? 0) * 512 > MAX_FILE_BYTES) {
      this.ledger.checkpoint();
      truncateSync(this.path);
    }
    this.input.trim(MAX_FILE_BYTES);
  }

  /** A relaunch would end background work, and lose a draft. */
  private async unattendedComposer(): Promise<Composer | undefined> {
    if (this.ledger.state.lastTurn?.completion?.background_tasks || (await this.tui.isAttended())) return undefined;
    return bareComposerOf(await this.tui.look());
  }

  /** pane.sh starts qwen again with these words, when it finds them after qwen has quit. */
  private relaunch(chat: Chat, approvalMode: string | null): void {
    const { state, bridge } = this.ledger;
    const mode = approvalMode ? ['--approval-mode', approvalMode] : [];
    const exists = sizeOf(chat.recording ?? '') > 0;
    replaceFile(launchFiles(bridge).again, [exists ? '--resume' : '--session-id', chat.id, ...mode, ''].join('\n'));
    this.input.writeOnce(`quit-${state.readyAt}`, { type: 'submit', text: '/quit' });
    this.ledger.record([{ type: 'relaunch' }]);
  }
}
