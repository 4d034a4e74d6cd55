import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { makePrivateFolder, readText } from '../../base/files.ts';
import { isHeld } from '../../base/process/lifeline.ts';
import { Job, pollFor } from '../../base/timing.ts';
import { Bridge } from '../../bridge/bridge.ts';
import { ControlSocket, type Route } from '../../bridge/control-socket.ts';
import { Ledger } from '../../bridge/ledger.ts';
import { makeSocketDir, tmuxSocketIn } from '../../bridge/sockets.ts';
import type { JournalEvent } from '../../core/events.ts';
import { NO_TOKENS } from '../../core/values.ts';
import { Tmux } from '../../tmux/tmux.ts';
import { UNPROVED, type Dialect } from '../dialects/dialect.ts';
import { InputFile } from '../input/input-file.ts';
import { Paster } from '../input/paster.ts';
import { launchQwen } from '../launch/launch.ts';
import { launchFiles } from '../launch-files.ts';
import { Reader } from '../read/reader.ts';
import { takePulse } from '../tui/pulse.ts';
import type { Screen } from '../tui/screen/screen.ts';
import { Tui } from '../tui/tui.ts';
import { InsideView } from '../tui/view.ts';
import { Watchdog } from '../tui/watchdog.ts';
import type { Build } from './builds.ts';
import { furnishHome } from './home.ts';
import { Judge } from './judge.ts';
import { ScriptedModel, type Reply } from './model.ts';

const READ_EVERY_MS = 40;
/** Time in which qwen rests. A busy machine therefore makes the probe slow, and not wrong. */
const PATIENCE_MS = 5000;
/** For a qwen that never rests. */
const LONGEST_WAIT_MS = 120_000;
const EXIT_WITHIN_MS = 2000;

/** One qwen in a throwaway home, with a scripted model, read by the same code as a session's. */
export class Rig {
  readonly model = new ScriptedModel();
  readonly ledger: Ledger;
  readonly judge: Judge;
  readonly tui: Tui;
  readonly tmux: Tmux;
  readonly files: ReturnType<typeof launchFiles>;
  readonly events: JournalEvent[] = [];
  streamed = '';
  /** Gives the reply to the PostToolBatch hook. */
  onStep: (() => Promise<object>) | undefined;
  workspace = '';
  private readonly folder: string;
  private readonly input: InputFile;
  private readonly socket: ControlSocket;
  private timer: NodeJS.Timeout | undefined;

  /** The trials fill `dialect` in as they learn it. */
  constructor(
    readonly dialect: Dialect,
    private readonly env: Env,
    private readonly signal?: AbortSignal,
  ) {
    this.folder = makeSocketDir(env);
    const bridge = new Bridge(makePrivateFolder(join(this.folder, 'bridge')));
    this.ledger = new Ledger(bridge).on('recorded', (events) => this.events.push(...events));
    this.files = launchFiles(bridge);
    this.input = new InputFile(this.files);
    this.judge = new Judge(this.state, dialect);
    this.tmux = new Tmux(tmuxSocketIn(this.folder), { PATH: env.PATH });
    this.tui = new Tui(this.tmux, () => takePulse(this.tmux, this.state.chat.qwenPid), new InsideView(bridge.qwenDir));
    const routes: Record<string, Route> = {
      '/hook': this.judge.route,
      '/request': this.judge.requestRoute,
      '/step': async () => (await this.onStep?.()) ?? {},
    };
    this.socket = new ControlSocket(this.folder, routes, () => {});
  }

  get state() {
    return this.ledger.state;
  }

  async launch({ root, node }: Build, { hasWorkspaceHook }: { hasWorkspaceHook: boolean }): Promise<void> {
    const home = furnishHome(this.folder, {
      modelUrl: await this.model.start(),
      hasWorkspaceHook,
      PATH: this.env.PATH,
    });
    const chat = { id: randomUUID(), exists: false };
    this.workspace = home.workspace;
    this.ledger.record([{ type: 'launch', runner_id: 'probe', chat_id: chat.id, usage: NO_TOKENS }]);
    this.socket.ensureListening();
    await launchQwen(this.ledger.bridge, {
      ...home,
      command: [node, join(root, 'cli.js')],
      args: [],
      chat,
      socketDir: this.folder,
      size: { columns: 100, rows: 50 },
      link: '',
      policy: 'enforce',
      // Under a budget, every hook that qwen runs between two steps is passed on.
      hasBudget: true,
      speedups: false,
      compatibility: { dialect: { ...this.dialect, joinsTurn: true } },
    });
    writeFileSync(this.files.stepWanted, '');
    // Read so, every build's turns end at the right time, whatever is still to be learned of it.
    const cautious = { ...UNPROVED, idlesBeforeCalls: true, billsStoppedCall: false };
    const reader = new Reader(this.ledger, ({ text }) => (this.streamed += text), cautious);
    const watchdog = new Watchdog(this.ledger, this.tui, cautious);
    const reading = new Job(
      async () => void (this.timer && reader.read() === undefined && (await watchdog.check())),
      () => {},
    );
    this.timer = setInterval(reading.wake, READ_EVERY_MS);
  }

  /** What qwen left on the screen, once it has exited. */
  get lastScreen(): string | undefined {
    return existsSync(this.files.exit) ? readText(this.files.screen) : undefined;
  }

  /** Resolves to the first truthy value of `test`, or to undefined if that does not come. Rejects if qwen exits. */
  until<T>(test: (screen: Screen) => T, restMs = PATIENCE_MS): Promise<T | undefined> {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    return this.tui.until((screen) => {
      this.signal?.throwIfAborted();
      if (this.lastScreen !== undefined || Date.now() > deadline) throw new Error('qwen has exited, or hangs.');
      return test(screen);
    }, restMs);
  }

  /** Sends a message, to which the model will give `replies`. */
  async send(text: string, ...replies: Reply[]): Promise<void> {
    this.model.replies = replies;
    if (this.dialect.input === 'file') this.input.writeOnce(randomUUID(), { type: 'submit', text });
    else await new Paster(this.ledger, this.tui).send({ input_id: '', text, origin: 'script' });
  }

  confirm(request_id: string, allowed: boolean): void {
    this.input.writeOnce(request_id, { type: 'confirmation_response', request_id, allowed });
  }

  /** Runs a whole turn, with `meanwhile` alongside. Resolves to its events, or to undefined if it does not end. */
  async turn(text: string, replies: Reply[], meanwhile?: (isOver: () => boolean) => Promise<unknown>) {
    const from = this.events.length;
    const isOver = () => this.events.slice(from).some(({ type }) => type === 'turn_end');
    await this.send(text, ...replies);
    await meanwhile?.(isOver);
    const hasEnded = await this.until((screen) => isOver() && !screen.busy);
    if (!hasEnded) await this.recover();
    return hasEnded ? this.events.slice(from) : undefined;
  }

  /** Whether a call of `touch NAME` has run. */
  has(name: string): boolean {
    return existsSync(join(this.workspace, name));
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    const pane = Number(await this.tmux.run(['display', '-p', '#{pane_pid}']).catch(() => ''));
    // The pane's processes have nothing to save, and would write to their home while that is removed.
    if (pane) process.kill(-pane, 'SIGKILL');
    await this.tmux.kill();
    await pollFor(() => !isHeld(this.ledger.bridge.qwenLifeline), { timeoutMs: EXIT_WITHIN_MS });
    this.socket.close();
    this.model.close();
    this.ledger.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Ends what a failed trial has left open, so that the next one finds an idle qwen. */
  private async recover(): Promise<void> {
    this.model.replies = [];
    await this.tui.withKeyboard((keyboard) => keyboard.press('Escape'));
    await this.until((screen) => !screen.busy && !this.state.turn);
  }
}
