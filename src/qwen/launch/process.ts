import { existsSync } from 'node:fs';
import * as z from 'zod';
import type { Env } from '../../base/environment.ts';
import { messageOf } from '../../base/failure.ts';
import { makePrivateFolder, parseJson, readText, replaceFile } from '../../base/files.ts';
import { isHeld } from '../../base/process/lifeline.ts';
import { isProcessAlive } from '../../base/process/pid.ts';
import { pollFor } from '../../base/timing.ts';
import { required, type Bridge } from '../../bridge/bridge.ts';
import { tmuxSocketIn } from '../../bridge/sockets.ts';
import { EndReason } from '../../core/events.ts';
import { isMismatch } from '../../tmux/client.ts';
import { Tmux } from '../../tmux/tmux.ts';
import { liveServer, recordServer, serverPrograms } from './server-record.ts';
import { restoreAgentLink } from './ssh-agent.ts';
import { launchFiles } from '../launch-files.ts';
import { UNGOVERNED } from '../hooks/proof.ts';

const Ending = z.object({ reason: EndReason, message: z.string() });
export type Ending = z.infer<typeof Ending>;

const EXIT_WITHIN_MS = 5000;

const BYPASSED = 'qwen was ended because it was about to send the model a request that the policy had not seen.';

const STOP_MESSAGES: Partial<Record<EndReason, string>> = {
  stopped: 'The session was stopped.',
  deleted: 'The session was deleted on the server.',
  ungoverned: UNGOVERNED,
};

/** The file holds a reason alone where that has its usual message. */
const StopRequest = z.union([
  Ending,
  EndReason.transform((reason) => ({ reason, message: STOP_MESSAGES[reason] ?? '' })),
]);

/** A screen without the pages of help that would bury qwen's complaint. */
export function withoutHelp(screen: string): string {
  return screen
    .replace(/(?<=\S\s*\n)Usage: qwen .*/s, '')
    .replaceAll(/ +$/gm, '')
    .replaceAll(/\n{3,}/g, '\n\n')
    .trim();
}

/** The latest launch of qwen, from outside: whether it runs, how it ended, and how to end it. */
export class QwenProcess {
  readonly socketDir: string;
  readonly tmux: Tmux;

  constructor(
    private readonly bridge: Bridge,
    env: Env,
  ) {
    this.socketDir = required(bridge.launch).socket_dir;
    this.tmux = new Tmux(tmuxSocketIn(this.socketDir), env, () => serverPrograms(bridge));
  }

  async isRunning(): Promise<boolean> {
    if (this.exitCode() !== undefined) return false;
    // The pane takes hold of its lifeline a moment after tmux starts.
    return isHeld(this.bridge.qwenLifeline) || this.tmux.isRunning();
  }

  /** For a client that has just failed: whether the server is still there, though it may not talk to this tmux. */
  outlivesClient(): Promise<boolean> {
    return this.tmux.run(['has-session']).then(
      () => true,
      (error) => isMismatch(messageOf(error)) && isHeld(this.bridge.qwenLifeline),
    );
  }

  /** Brings back the sockets that a tmp cleaner removed, and tmux's record if the start was killed before that. */
  async restoreSocket(): Promise<void> {
    restoreAgentLink(this.bridge, this.socketDir);
    if (existsSync(this.tmux.socket)) return this.restoreRecord();
    const pid = liveServer(this.bridge)?.server_pid;
    if (!pid) return;
    makePrivateFolder(this.socketDir);
    process.kill(pid, 'SIGUSR1');
    await pollFor(() => existsSync(this.tmux.socket), { timeoutMs: 2000 });
  }

  private async restoreRecord(): Promise<void> {
    if (existsSync(this.bridge.tmux.path)) return;
    const pid = Number(await this.tmux.run(['display', '-p', '#{pid}']).catch(() => ''));
    if (pid) recordServer(this.bridge, this.tmux, pid);
  }

  async stop(reason: EndReason, message?: string): Promise<void> {
    if (!(await this.isRunning())) return;
    this.requestStop(reason, message);
    await this.close();
  }

  /** From here on the session is ending, and accepts no message. */
  requestStop(reason: EndReason, message?: string): void {
    replaceFile(this.bridge.stopRequest, JSON.stringify(message ? { reason, message } : reason));
  }

  /** Closes qwen's terminal, which it takes as a request to save and leave. */
  async close(): Promise<void> {
    await this.restoreSocket();
    if (await this.tmux.kill()) return;
    // A tmux of another version may be unable to ask.
    const pid = liveServer(this.bridge)?.server_pid;
    if (pid && isProcessAlive(pid)) process.kill(pid, 'SIGTERM');
  }

  /** qwen's interface is a child process, which outlives a closed terminal to write its last records. */
  async awaitInterface(pid: number): Promise<void> {
    if (pid && !(await pollFor(() => !isProcessAlive(pid), { timeoutMs: EXIT_WITHIN_MS })))
      process.kill(pid, 'SIGKILL');
  }

  stopRequest(): Ending | undefined {
    return parseJson(StopRequest, readText(this.bridge.stopRequest));
  }

  /** Only meaningful once qwen no longer runs. */
  ending(): Ending {
    const requested = this.stopRequest();
    if (requested) return requested;
    if (existsSync(launchFiles(this.bridge).bypassed)) return { reason: 'ungoverned', message: BYPASSED };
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

  /** What qwen left on the screen when it exited. */
  lastWords(): string {
    return withoutHelp(readText(launchFiles(this.bridge).screen) ?? '');
  }
}
