import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { isProcessAlive } from '../base/pid.ts';
import { Job, pollFor } from '../base/timing.ts';
import { watchFolder } from '../base/watch.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { Adapter } from '../qwen/adapter.ts';
import { AgentDialogs } from '../qwen/agent-dialogs.ts';
import { Confirmer } from '../qwen/confirmer.ts';
import { Feeder } from '../qwen/feeder.ts';
import { launchFiles } from '../qwen/files.ts';
import { FormFiller } from '../qwen/form-filler.ts';
import { InputFile } from '../qwen/input.ts';
import { Interrupter } from '../qwen/interrupter.ts';
import { QwenProcess } from '../qwen/process.ts';
import { HookProof } from '../qwen/proof.ts';
import { Reader } from '../qwen/reader.ts';
import { StreamKeeper } from '../qwen/stream-keeper.ts';
import { Watchdog } from '../qwen/watchdog.ts';
import type { Delta } from '../session/preview.ts';
import { endSession } from '../session/turns.ts';
import type { Log } from './log.ts';
import { SideRecords } from './side-records.ts';

/** The timer behind the file notifications, which also notices a qwen that was killed. */
const SLOW_TICK_MS = 1000;
const EXIT_WITHIN_MS = 5000;

/** Returns how soon to run again, if nothing else will cause that. */
type Step = () => Promise<number | undefined> | number | undefined;

/** Keeps the journal up with qwen, and qwen up with the journal's messages and answers. */
export class QwenSide extends EventEmitter<{ change: []; delta: [Delta]; tick: [] }> {
  readonly process: QwenProcess;
  readonly interrupter: Interrupter;
  readonly agentDialogs: AgentDialogs;
  private readonly feeder: Feeder;
  private readonly forms: FormFiller;
  private readonly watchdog: Watchdog;
  private readonly proof = new HookProof();
  private readonly reader: Reader;
  private readonly sideRecords: SideRecords;
  private readonly reading: Job;
  private readonly driving: Job[];
  private recordingWatch: { path: string; close: () => void } | undefined;
  private sawRunning = false;
  private isDriving = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly log: Log,
    private readonly adapter: Adapter,
  ) {
    super();
    const { bridge, state } = ledger;
    const { basic } = adapter;
    const input = new InputFile(launchFiles(bridge).input);
    const confirmer = new Confirmer(state, input);
    this.process = new QwenProcess(bridge);
    this.interrupter = new Interrupter(state, this.process.tmux, adapter);
    this.feeder = new Feeder(ledger, this.process.tmux, input, basic?.paster);
    this.agentDialogs = new AgentDialogs(ledger, this.process.tmux);
    this.forms = new FormFiller(state, this.process.tmux);
    this.watchdog = new Watchdog(ledger, this.process.tmux);
    const keeper = new StreamKeeper(ledger, this.process.tmux, input);
    this.reader = new Reader(ledger, (delta) => this.emit('delta', delta), adapter);
    this.sideRecords = new SideRecords(ledger);
    this.reading = this.job('reading qwen', () => this.read());
    this.driving = [
      this.drivingJob('passing on a message', async () => {
        if (basic) return this.feeder.feed();
        const { isHolding, againInMs } = await keeper.tend();
        return isHolding ? againInMs : ((await this.feeder.feed()) ?? againInMs);
      }),
      this.drivingJob('watching the turn', () => this.watchdog.check()),
      this.drivingJob('passing on an answer', () => confirmer.confirm()),
      this.drivingJob("following a sub-agent's dialog", () => this.agentDialogs.follow()),
      this.drivingJob('answering a question', () => this.forms.fill()),
    ];
    if (basic) this.driving.push(this.drivingJob('following the screen', () => basic.follow()));
  }

  /** Why nothing moves until somebody acts at the terminal. */
  get terminalWait(): string | null {
    return (
      this.feeder.terminalWait ??
      this.agentDialogs.terminalWait ??
      this.forms.terminalWait ??
      this.watchdog.terminalWait
    );
  }

  /** Resolves once the journal has what qwen has written so far. */
  async catchUp(): Promise<void> {
    while (!this.ledger.state.end && this.reader.read() === 0) await nextTick();
  }

  start(): void {
    if (this.ledger.state.end) return;
    this.ledger.on('recorded', () => this.drive());
    watchFolder(this.ledger.bridge.qwenDir, this.reading.wake);
    setInterval(this.reading.wake, SLOW_TICK_MS);
    this.reading.wake();
  }

  private job(doing: string, run: Step): Job {
    const job: Job = new Job(
      async () => {
        const againInMs = this.ledger.state.end ? undefined : await run();
        if (againInMs !== undefined) job.wakeIn(againInMs);
      },
      (error) => this.log.problem(doing, error),
    );
    return job;
  }

  private drive(): void {
    this.isDriving = this.reader.caughtUp;
    for (const job of this.driving) job.wake();
  }

  private async read(): Promise<number | undefined> {
    if (!(await this.process.isRunning())) return void (await this.finish());
    this.sawRunning = true;
    const againInMs = await this.readAll();
    if (this.reader.caughtUp && !this.isDriving) this.drive();
    const signs = { hasComposer: this.feeder.hasComposer, hasCalledModel: this.reader.hasCalledModel };
    if (!this.ledger.state.ready && !this.adapter.basic && againInMs === undefined && this.proof.hasFailed(signs))
      await this.process.stop('ungoverned');
    this.watchRecording();
    await this.process.restoreSocket();
    this.emit('tick');
    return this.process.stopRequest() ? 25 : againInMs;
  }

  private async readAll(): Promise<number | undefined> {
    const againInMs = this.reader.read();
    if (againInMs === 0) return 0;
    const sideInMs = await this.sideRecords.read();
    return againInMs ?? sideInMs;
  }

  private drivingJob(doing: string, run: Step): Job {
    return this.job(doing, async () => {
      if (!this.reader.caughtUp) return undefined;
      const before = this.terminalWait;
      const againInMs = await run();
      if (this.terminalWait !== before) this.emit('change');
      return againInMs;
    });
  }

  private watchRecording(): void {
    const path = this.ledger.state.chat.recording;
    if (!path || path === this.recordingWatch?.path || !existsSync(dirname(path))) return;
    this.recordingWatch?.close();
    this.recordingWatch = { path, close: watchFolder(dirname(path), this.reading.wake, path) };
  }

  private async finish(): Promise<void> {
    await this.awaitInterface();
    for (let againInMs = this.reader.read(); againInMs !== undefined; againInMs = this.reader.read()) {
      await (againInMs > 0 ? sleep(againInMs) : nextTick());
    }
    while ((await this.sideRecords.read()) === 0) await nextTick();
    const { reason, message } = this.process.ending();
    const { state } = this.ledger;
    // With the whole position, so that a later launch reads none of this one's records again.
    this.ledger.record(endSession(state, reason, message, this.reader.preview.unrecorded), {
      src: { ...state.position },
    });
  }

  /** qwen's interface is a child process, which outlives a closed terminal to write its last records. */
  private async awaitInterface(): Promise<void> {
    const pid = this.ledger.state.chat.qwenPid;
    // Unless this daemon saw qwen run a moment ago, the pid may be a stranger's by now.
    if (!pid || !this.sawRunning) return;
    const left = await pollFor(() => !isProcessAlive(pid), { timeoutMs: EXIT_WITHIN_MS });
    if (!left) process.kill(pid, 'SIGKILL');
    this.sawRunning = false;
  }
}
