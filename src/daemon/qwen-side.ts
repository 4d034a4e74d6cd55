import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import { limitsOf } from '../base/limits.ts';
import { Job, pollFor } from '../base/timing.ts';
import { watchFolder } from '../base/watch.ts';
import type { Ledger } from '../bridge/ledger.ts';
import type { BasicMode } from '../qwen/basic/basic-mode.ts';
import type { Dialect } from '../qwen/dialects/dialect.ts';
import type { RunningBuild } from '../qwen/probe/running-build.ts';
import { Paster } from '../qwen/input/paster.ts';
import { AgentDialogs } from '../qwen/agents/dialogs.ts';
import { Confirmer } from '../qwen/input/confirmer.ts';
import { Feeder } from '../qwen/input/feeder.ts';
import { Joiner } from '../qwen/input/joiner.ts';
import { isStream, launchFiles } from '../qwen/launch-files.ts';
import { DialogAnswerer } from '../qwen/input/dialog-answerer.ts';
import { InputFile } from '../qwen/input/input-file.ts';
import { Interrupter } from '../qwen/tui/interrupter.ts';
import { ModeKeys } from '../qwen/tui/mode-keys.ts';
import { ModeWatch } from '../qwen/tui/mode-watch.ts';
import type { QwenProcess } from '../qwen/launch/process.ts';
import { HookProof } from '../qwen/hooks/proof.ts';
import { Reader } from '../qwen/read/reader.ts';
import { StreamKeeper } from '../qwen/input/stream-keeper.ts';
import type { Tui } from '../qwen/tui/tui.ts';
import { Watchdog } from '../qwen/tui/watchdog.ts';
import type { Delta } from '../core/turn/preview.ts';
import { endSession } from '../core/turn/turns.ts';
import type { Log } from './log.ts';
import { SideRecords } from './side-records.ts';
import type { WorktreeSetup } from './worktree-setup.ts';

/** The timer behind the file notifications, which also notices a qwen that was killed. */
const SLOW_TICK_MS = 1000;
const AWAIT_RECORDS_MS = 200;
/** How long a deciding hook can wait for the last turn's records, and still leave time for its verdict. */
const HELD_HOOK_MS = 20_000;
const LOOK_FOR_UPDATE_MS = 5000;

/** Returns how soon to run again, if nothing else will cause that. */
type Step = () => Promise<number | undefined> | number | undefined;

interface Parts {
  ledger: Ledger;
  log: Log;
  process: QwenProcess;
  tui: Tui;
  build: RunningBuild;
  setup: WorktreeSetup;
  /** Stands in for the hooks, the stream and the input file. */
  basic?: BasicMode;
}

/** Keeps the journal up with qwen, and qwen up with the journal's messages and answers. */
export class QwenSide extends EventEmitter<{ change: []; delta: [Delta]; tick: [] }> {
  readonly process: QwenProcess;
  readonly interrupter: Interrupter;
  readonly agentDialogs: AgentDialogs;
  readonly dialect: Dialect;
  readonly joiner: Joiner;
  readonly modeKeys: ModeKeys;
  private readonly feeder: Feeder;
  private readonly forms: DialogAnswerer;
  private readonly watchdog: Watchdog;
  private readonly proof = new HookProof(limitsOf(process.env).proof * 1000);
  private readonly reader: Reader;
  private readonly sideRecords: SideRecords;
  private readonly reading: Job;
  private readonly driving: Job[];
  private recordingWatch: { path: string; close: () => void } | undefined;
  private sawRunning = false;
  private isDriving = false;

  private readonly ledger: Ledger;

  constructor(private readonly parts: Parts) {
    super();
    const { ledger, tui, basic, build } = parts;
    const { bridge, state } = (this.ledger = ledger);
    const dialect = (this.dialect = build.dialect);
    const input = new InputFile(launchFiles(bridge));
    const confirmer = new Confirmer(state, input, tui, dialect);
    this.process = parts.process;
    this.interrupter = new Interrupter(state, tui, dialect, basic?.stopKeys);
    const paster = basic?.paster ?? (dialect.input === 'paste' ? new Paster(ledger, tui) : undefined);
    this.feeder = new Feeder(ledger, tui, input, paster);
    this.joiner = new Joiner(ledger, tui, input);
    this.agentDialogs = new AgentDialogs(ledger, tui);
    this.forms = new DialogAnswerer(state, tui, dialect);
    this.watchdog = new Watchdog(ledger, tui, dialect);
    const modeWatch = new ModeWatch(ledger, tui);
    this.modeKeys = new ModeKeys(ledger, tui, modeWatch);
    const keeper = new StreamKeeper(ledger, tui, input);
    this.reader = new Reader(ledger, (delta) => this.emit('delta', delta), dialect, basic?.amend);
    this.sideRecords = new SideRecords(ledger);
    this.reading = this.job('reading qwen', () => this.read());
    this.driving = [
      this.drivingJob('passing on a message', async () => {
        if (this.isAwaitingRecords || parts.setup.words) return AWAIT_RECORDS_MS;
        if (build.isUnproved) return this.prove();
        if (basic) return this.feeder.feed();
        const { isHolding, againInMs } = await keeper.tend();
        return isHolding ? againInMs : ((await this.feeder.feed()) ?? againInMs);
      }),
      this.drivingJob('stopping the turn', () => this.interrupter.pursue()),
      this.drivingJob('watching the turn', () => (this.isAwaitingRecords ? AWAIT_RECORDS_MS : this.watchdog.check())),
      this.drivingJob('passing on an answer', () => confirmer.confirm()),
      this.drivingJob("following a sub-agent's dialog", () => this.agentDialogs.follow()),
      this.drivingJob('answering a question', () => this.forms.passOn()),
      this.drivingJob('watching the approval mode', () => modeWatch.check()),
    ];
    if (basic) this.driving.push(this.drivingJob('following the screen', () => basic.follow()));
  }

  /** Why nothing moves until somebody acts at the terminal. */
  get terminalWait(): string | null {
    return (
      this.feeder.terminalWait ??
      this.interrupter.terminalWait ??
      this.agentDialogs.terminalWait ??
      this.forms.terminalWait ??
      this.watchdog.terminalWait
    );
  }

  /** qwen's screen is then ahead of the journal, and no conclusion is drawn from it. */
  private get isAwaitingRecords(): boolean {
    return this.reader.held.length > 0;
  }

  /** Resolves once the journal has what qwen has written so far. */
  async catchUp(): Promise<void> {
    while (!this.ledger.state.end && this.reader.read() === 0) await nextTick();
  }

  /** Resolves once no hook waits for records, so that the journal's turn is qwen's. */
  async catchUpWithTurn(): Promise<void> {
    const deadline = Date.now() + HELD_HOOK_MS;
    while (!this.ledger.state.end) {
      const againInMs = this.reader.read({ isFinal: Date.now() > deadline });
      if (againInMs === undefined) return;
      await sleep(Math.min(againInMs, 20));
    }
  }

  /** Journals the cost of every response that has ended, without waiting for qwen to say whose it was. */
  countResponses(): void {
    this.reader.meter.countAll();
  }

  /** Resolves once the qwen that runs now is proved, or has been ended. */
  async untilProved(): Promise<void> {
    await pollFor(() => !this.parts.build.isUnproved || this.ledger.state.end);
  }

  start(): void {
    if (this.ledger.state.end) return;
    this.ledger.on('recorded', () => this.drive());
    watchFolder(this.ledger.bridge.qwenDir, this.reading.wake, isStream);
    setInterval(this.reading.wake, SLOW_TICK_MS);
    setInterval(
      this.job('proving an update', async () => void (await this.parts.build.proveUpdate())).wake,
      LOOK_FOR_UPDATE_MS,
    );
    this.reading.wake();
  }

  private async prove(): Promise<number | undefined> {
    const fault = await this.parts.build.prove();
    if (fault) await this.process.stop('ungoverned', fault);
    this.emit('change');
    return fault ? undefined : 0;
  }

  private job(doing: string, run: Step): Job {
    const job: Job = new Job(
      async () => {
        const againInMs = this.ledger.state.end ? undefined : await run();
        if (againInMs !== undefined) job.wakeIn(againInMs);
      },
      (error) => this.parts.log.problem(doing, error),
    );
    return job;
  }

  private drive(): void {
    this.isDriving = this.reader.caughtUp;
    for (const job of this.driving) job.wake();
  }

  private async read(): Promise<number | undefined> {
    if (this.parts.setup.look()) this.emit('change');
    if (!(await this.process.isRunning())) return void (await this.finish());
    this.sawRunning = true;
    const againInMs = await this.readAll();
    if (this.reader.caughtUp && !this.isDriving) this.drive();
    const signs = { hasComposer: this.feeder.hasComposer, hasCalledModel: this.reader.hasCalledModel };
    if (!this.ledger.state.ready && !this.parts.basic && againInMs === undefined && this.proof.hasFailed(signs))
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
    const meterInMs = this.reader.meter.countOverdue();
    return againInMs ?? sideInMs ?? meterInMs;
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
    this.recordingWatch = { path, close: watchFolder(dirname(path), this.reading.wake, (file) => file === path) };
  }

  private async finish(): Promise<void> {
    // Unless this daemon saw qwen run a moment ago, the pid may be a stranger's by now.
    if (this.sawRunning) await this.process.awaitInterface(this.ledger.state.chat.qwenPid);
    this.sawRunning = false;
    while (this.reader.read({ isFinal: true }) === 0) await nextTick();
    while ((await this.sideRecords.read()) === 0) await nextTick();
    const { reason, message } = this.process.ending();
    const { state } = this.ledger;
    // With the whole position, so that a later launch reads none of this one's records again.
    this.ledger.record(endSession(state, reason, message, this.reader.preview.unrecorded), {
      src: { ...state.position },
    });
  }
}
