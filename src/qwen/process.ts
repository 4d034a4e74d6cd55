import { existsSync } from 'node:fs';
import { makePrivateFolder, parseJson, readText, replaceFile } from '../base/files.ts';
import { isHeld } from '../base/lifeline.ts';
import { pollFor } from '../base/timing.ts';
import { required, type Bridge } from '../bridge/bridge.ts';
import { tmuxSocketIn } from '../bridge/sockets.ts';
import { EndReason } from '../session/events.ts';
import { Tmux } from '../tmux/tmux.ts';
import { launchFiles } from './files.ts';
import { UNGOVERNED } from './proof.ts';

export interface Ending {
  reason: EndReason;
  message: string;
}

const STOP_MESSAGES: Partial<Record<EndReason, string>> = {
  stopped: 'The session was stopped.',
  deleted: 'The session was deleted on the server.',
  ungoverned: UNGOVERNED,
};

/** The latest launch of qwen, from outside: whether it runs, how it ended, and how to end it. */
export class QwenProcess {
  readonly socketDir: string;
  readonly tmux: Tmux;

  constructor(private readonly bridge: Bridge) {
    this.socketDir = required(bridge.launch).socket_dir;
    this.tmux = new Tmux(tmuxSocketIn(this.socketDir));
  }

  async isRunning(): Promise<boolean> {
    if (this.exitCode() !== undefined) return false;
    // The pane takes hold of its lifeline a moment after tmux starts.
    return isHeld(this.bridge.qwenLifeline) || this.tmux.isRunning();
  }

  /** Brings back tmux's socket if a tmp cleaner removed it. */
  async restoreSocket(): Promise<void> {
    if (existsSync(this.tmux.socket)) return;
    const pid = this.bridge.tmux.read()?.server_pid;
    // The pane dies with its server, so while the pane lives this pid is still that server's.
    if (!pid || !isHeld(this.bridge.qwenLifeline)) return;
    makePrivateFolder(this.socketDir);
    process.kill(pid, 'SIGUSR1');
    await pollFor(() => existsSync(this.tmux.socket), { timeoutMs: 2000 });
  }

  /** Closes qwen's terminal, which it takes as a request to save and leave. */
  async stop(reason: EndReason): Promise<void> {
    if (!(await this.isRunning())) return;
    replaceFile(this.bridge.stopRequest, JSON.stringify(reason));
    await this.restoreSocket();
    await this.tmux.kill();
  }

  stopRequest(): EndReason | undefined {
    return parseJson(EndReason, readText(this.bridge.stopRequest));
  }

  /** Only meaningful once qwen no longer runs. */
  ending(): Ending {
    const requested = this.stopRequest();
    if (requested) return { reason: requested, message: STOP_MESSAGES[requested] ?? '' };
    const code = this.exitCode();
    if (code === 0) return { reason: 'quit', message: 'qwen quit.' };
    const message =
      code === undefined ? 'qwen ended because its terminal went away.' : `qwen exited with code ${code}.`;
    return { reason: 'crashed', message };
  }

  exitCode(): number | undefined {
    const written = readText(launchFiles(this.bridge).exit);
    return written ? Number(written) : undefined;
  }

  /** What qwen left on the screen when it exited, without the pages of help that would bury its complaint. */
  lastWords(): string {
    return (readText(launchFiles(this.bridge).screen) ?? '')
      .replace(/(?<=\S\s*\n)Usage: qwen .*/s, '')
      .replaceAll(/ +$/gm, '')
      .replaceAll(/\n{3,}/g, '\n\n')
      .trim();
  }
}
