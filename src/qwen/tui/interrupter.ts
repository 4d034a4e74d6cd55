import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failure.ts';
import { limitsOf } from '../../base/limits.ts';
import { pollFor } from '../../base/timing.ts';
import type { SessionState } from '../../core/state.ts';
import { inFlight } from '../../core/queue/queue.ts';
import { mayAwaitHooks } from '../dialects/amend.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { OBSTACLES } from './obstacles.ts';
import type { Pulse } from './pulse.ts';
import { composerOf, isAsking, type Screen } from './screen/screen.ts';
import { StopKeys, type KeysFor } from './stop-keys.ts';
import type { Tui } from './tui.ts';

const LOOKS_APART_MS = 50;
const LOOK_AGAIN_MS = 150;
/** After this many looks in a row, what is in the way is no passing state. */
const LOOKS_UNTIL_TOLD = 10;
const LOOK_AGAIN_LATER_MS = 1000;
const TMUX_ANSWERS_WITHIN_MS = 2000;

const FROZEN = 'qwen, whose process is suspended';
const SILENT_TMUX = 'tmux, which does not answer';
const NO_REACTION = 'qwen, which has not reacted';

/** A Stop holds until its turn is over, however long qwen cannot be given the key. */
export class Interrupter {
  terminalWait: string | null = null;
  private readonly keys: StopKeys;
  private obstacle: string | undefined;
  private blockedLooks = 0;

  constructor(
    private readonly state: SessionState,
    private readonly tui: Tui,
    private readonly dialect: Dialect,
    basicKeys?: KeysFor,
    private readonly patienceMs = limitsOf(process.env).stop * 1000,
  ) {
    this.keys = new StopKeys(state, tui, dialect, basicKeys);
  }

  /**
   * Has `requestStop` journal a Stop of the turn that runs now, or is about to. Resolves once that turn is over, to
   * false if there was none or it finished by itself. Rejects if that is not seen in time.
   */
  async interrupt(requestStop: () => void): Promise<boolean> {
    const { state } = this;
    const sees = (test: () => boolean) => pollFor(test, { timeoutMs: this.patienceMs });
    const handed = inFlight(state);
    const isTaken = () => state.turn !== null || state.isCompacting || inFlight(state) !== handed;
    if (handed && !(await sees(isTaken))) {
      const message = 'qwen has not shown the message that it was handed, so its turn could not be stopped.';
      throw new Failure('timeout', message, 'It may still run. Look at the terminal, then try again.');
    }
    const id = state.turn?.id;
    if (id === undefined) return false;
    requestStop();
    const isOver = () => state.turn?.id !== id;
    const awaited = (await sees(isOver)) ? undefined : await this.awaitedNow();
    if (isOver()) return this.keys.pressedFor === id || state.lastTurn?.outcome !== 'completed';
    const hint = 'The Stop holds, and no further tool call starts. `omni-qwen stop` ends the session.';
    throw new Failure('timeout', `The turn has not stopped. It waits for ${awaited}.`, hint);
  }

  /** Returns how soon to call again, while a Stop holds. */
  async pursue(): Promise<number | undefined> {
    const { turn } = this.state;
    if (turn?.stop && mayAwaitHooks(this.dialect, this.state))
      this.tui.cancel(turn.calls.map(({ call_id }) => call_id));
    if (turn?.stop) await this.keys.press(turn.id, () => this.target());
    else this.obstacle = undefined;
    this.blockedLooks = this.obstacle ? this.blockedLooks + 1 : 0;
    const isLasting = this.blockedLooks >= LOOKS_UNTIL_TOLD;
    this.terminalWait = (isLasting && this.obstacle !== FROZEN && this.obstacle) || null;
    return turn?.stop && (isLasting ? LOOK_AGAIN_LATER_MS : LOOK_AGAIN_MS);
  }

  /** Looks anew: `pursue` sees nothing while it waits for the keyboard, or for the effect of a key. Only the last of the three always asks tmux. */
  private awaitedNow(): Promise<string> {
    const seen = Promise.all([this.tui.look(), this.tui.pulse(), this.tui.isAttended()]).then(
      ([screen, pulse]) => obstacleOf(screen, pulse) ?? NO_REACTION,
      () => SILENT_TMUX,
    );
    return Promise.race([seen, sleep(TMUX_ANSWERS_WITHIN_MS, SILENT_TMUX)]);
  }

  /** The screen, if it would take a Stop's key. A capture can be of half a redraw, so two in a row must agree. */
  private async target(): Promise<Screen | undefined> {
    const [first, pulse] = await Promise.all([this.tui.look(), this.tui.pulse(), sleep(LOOKS_APART_MS)]);
    const screen = await this.tui.look();
    this.obstacle = obstacleOf(screen, pulse);
    const gist = (one: Screen) => JSON.stringify({ ...one, draft: '' });
    const isReady = isAsking(screen) || (screen.busy && composerOf(screen)?.armedToQuit === false);
    return !this.obstacle && isReady && gist(first) === gist(screen) ? screen : undefined;
  }
}

function obstacleOf(screen: Screen, pulse: Pulse): string | undefined {
  if (pulse === 'frozen') return FROZEN;
  if (pulse === 'editor') return OBSTACLES.editor;
  if (isAsking(screen) || composerOf(screen)) return undefined;
  return screen.kind === 'dialog' ? OBSTACLES.dialog : OBSTACLES.unknown;
}
