import type { Ledger } from '../bridge/ledger.ts';
import type { Connection, QwenLevel, StatusRecord } from '../bridge/records.ts';
import { Job } from '../base/timing.ts';
import { canHookAsk } from '../qwen/version.ts';
import { openQuestions } from '../session/asks.ts';
import type { Activity } from '../session/status.ts';
import type { Tmux } from '../tmux/tmux.ts';
import type { Log } from './log.ts';
import type { ServerSide } from './server-side.ts';

const CONNECTION_WORDS: Record<Connection, string> = {
  connecting: 'connecting',
  connected: 'connected',
  offline: 'server offline',
  login_needed: 'run omni-qwen login',
  taken_over: 'taken over by another runner',
  deleted: 'deleted on the server',
};

/** Shows where the session stands, in status.json and on the status line. */
export class StatusBoard {
  private written = '';
  private shown = '';
  private readonly job: Job;
  private readonly level: QwenLevel | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly server: ServerSide,
    private readonly activity: () => Activity,
    private readonly tmux: Tmux,
    log: Log,
  ) {
    this.level = ledger.bridge.launch.read()?.qwen;
    this.job = new Job(
      () => this.show(),
      (error) => log.problem('showing the status', error),
    );
  }

  readonly refresh = (): void => this.job.wake();

  /** For a caller that must not return before `status` can see what it did. */
  write(): void {
    const record = this.record();
    const text = JSON.stringify(record);
    if (text !== this.written) this.ledger.bridge.status.write(record);
    this.written = text;
  }

  private async show(): Promise<void> {
    this.write();
    const { connection, backlog } = this.server;
    // A backlog is news only when it is stuck; otherwise it would flicker with every event.
    const behind = backlog > 0 && connection !== 'connected' && connection !== 'connecting';
    const { asks, approvals } = this.ledger.state;
    // A held hook shows nothing in qwen, which would look stuck.
    const isHeld = asks.some(
      (ask) =>
        (ask.phase === 'prompt' || ask.agent_id || !canHookAsk(this.level?.version)) &&
        !approvals.some(({ check_id }) => check_id === ask.check_id),
    );
    const mode = this.level?.basic ? 'basic mode, ' : '';
    const line = `${mode}${CONNECTION_WORDS[connection]}${behind ? `, ${backlog} to deliver` : ''}${isHeld ? ', a policy asks on the web' : ''}`;
    if (line === this.shown || this.ledger.state.end) return;
    await this.tmux.showState(line);
    this.shown = line;
  }

  private record(): StatusRecord {
    const { state } = this.ledger;
    const { status, waitingOn } = this.activity();
    return {
      version: 1,
      runner_id: state.runnerId,
      status,
      waiting_on: waitingOn,
      message: state.end?.message ?? null,
      last_outcome: state.lastTurn?.outcome,
      ready: state.ready,
      connection: this.server.connection,
      daemon_pid: process.pid,
      first_prompt: state.firstPrompt,
      title: state.title,
      model: state.model,
      usage: state.usage,
      pending_approvals: openQuestions(state),
      queued: state.queue.length,
      undelivered: this.server.backlog,
    };
  }
}
