import { limitsOf } from '../../base/limits.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { endTurn } from '../../core/turn/turns.ts';
import { mayAwaitHooks } from '../dialects/amend.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { RestClock } from './rest-clock.ts';
import { idleComposerOf, isAsking, type Screen } from './screen/screen.ts';
import type { Tui } from './tui.ts';

const LOOK_EVERY_MS = 1500;
/** For qwen's request to follow its dialog, while there is a stream that could bring it. */
const REPORTED_WITHIN_MS = 6000;
const OVER_AFTER_MS = limitsOf(process.env).lostTurn * 1000;
/** qwen's limit on the hooks of one event. */
const HOOKS_WITHIN_MS = 60_000;
/** For a turn whose idle hook may have been taken for one that precedes calls. */
const UNANNOUNCED = { everyMs: 100, overAfterMs: 400 };

/** Looks at the screen while a turn makes no progress, for what qwen failed to report. */
export class Watchdog {
  terminalWait: string | null = null;
  private seq = 0;
  private lookedAt = 0;
  private sight: 'idle' | 'asking' | undefined;
  private readonly clock: RestClock;

  constructor(
    private readonly ledger: Ledger,
    private readonly tui: Tui,
    private readonly dialect: Dialect,
  ) {
    this.clock = new RestClock(tui, LOOK_EVERY_MS);
  }

  /** Returns how soon to call again, while a turn is open. */
  async check(): Promise<number | undefined> {
    const { state } = this.ledger;
    const isAccountedFor = !state.turn || state.approvals.length > 0;
    if (isAccountedFor) this.terminalWait = null;
    if (state.seq !== this.seq) [this.seq, this.lookedAt, this.sight] = [state.seq, Date.now(), undefined];
    if (isAccountedFor) return undefined;
    const { everyMs, overAfterMs } = this.pace();
    const waitMs = this.lookedAt + everyMs - Date.now();
    if (waitMs > 0) return waitMs;

    const sight = this.sightOf(await this.tui.look());
    if (sight !== this.sight) this.clock.reset();
    this.sight = sight;
    const restedMs = sight ? await this.clock.read() : 0;
    this.lookedAt = Date.now();
    if (state.seq !== this.seq) return 0;
    // With its stream dead, qwen asks at the terminal and raises no request.
    const hasStream = state.position.stream.file && !state.streamLost;
    if (sight !== 'asking') this.terminalWait = null;
    else if (restedMs >= (hasStream ? REPORTED_WITHIN_MS : LOOK_EVERY_MS))
      this.terminalWait = 'the terminal, where qwen asks for an approval that only it can answer';
    // The hook that ends a turn is lost when, say, the disk is full.
    if (sight === 'idle' && restedMs >= overAfterMs) {
      const outcome = state.turn?.stage === 'errored' && !state.turn.stop ? 'failed' : 'interrupted';
      this.ledger.record(endTurn(state, '', outcome), { src: { idle_at: Date.now() } });
    }
    return this.sight === 'idle' ? everyMs : LOOK_EVERY_MS;
  }

  private pace(): typeof UNANNOUNCED {
    const { state } = this.ledger;
    const awaitsHooks = mayAwaitHooks(this.dialect, state);
    const hasAllResults = this.dialect.idlesBeforeCalls && !awaitsHooks && state.turn?.lastCall !== undefined;
    if (hasAllResults && (state.turn?.stage === 'working' || state.turn?.ending)) return UNANNOUNCED;
    return { everyMs: LOOK_EVERY_MS, overAfterMs: OVER_AFTER_MS + (awaitsHooks ? HOOKS_WITHIN_MS : 0) };
  }

  private sightOf(screen: Screen): Watchdog['sight'] {
    if (isAsking(screen)) return this.ledger.state.turn?.calls.length ? 'asking' : undefined;
    return idleComposerOf(screen) ? 'idle' : undefined;
  }
}
