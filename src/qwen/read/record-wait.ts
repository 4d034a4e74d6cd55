import { join } from 'node:path';
import { limitsOf } from '../../base/limits.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { Observation } from '../../core/turn/observations.ts';
import { owesCommand, owesOwnTurn, owesReply, owesTurn, unrecordedText, type Streamed } from '../../core/turn/owed.ts';
import { mayAwaitHooks } from '../dialects/amend.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { isPromptHook, translateHook, type SpooledHook } from './hook-spool.ts';
import { readStreamTail, type StreamTail } from './stream-tail.ts';

const PATIENCE_MS = limitsOf(process.env).records * 1000;
/** For a stopped turn of which qwen gives no signs: its stream is dead, or it records none. */
const BLIND_PATIENCE_MS = 2000;
/** A longer gap between two looks is time in which the machine slept, and qwen could not write either. */
const LONGEST_LOOK_MS = 2000;

/** The hook in question, and all that follow it. */
export type Hooks = [SpooledHook, ...SpooledHook[]];

const isNewPrompt = (seen?: Observation) => seen?.kind === 'recorded_prompt' && seen.how !== 'steering';
const isCommand = (seen?: Observation) => seen?.kind === 'command' || seen?.kind === 'command_ran';

/** Keeps a hook that ends a reply, a turn, a compaction or a command waiting until the recording has all of that. */
export class RecordWait {
  private progress = 0;
  private tail: StreamTail | undefined;
  private waited: { hook: string; ms: number; lookedAt: number } | undefined;

  constructor(
    private readonly ledger: Ledger,
    private readonly dialect: Dialect,
  ) {}

  /** Call at the end of the recording. Only a promise that qwen breaks, as on a full disk, runs into the limit. */
  holds(hooks: Hooks): boolean {
    const [{ name, payload }] = hooks;
    const { turn, streamLost } = this.ledger.state;
    const isOwed = this.isOwed(hooks);
    const isStopped = payload.notification_type === 'idle_prompt' && turn !== null && !turn.ending;
    if (isStopped && mayAwaitHooks(this.dialect, this.ledger.state)) return false;
    if (!isOwed && !(isStopped && streamLost && turn.stage !== 'cut_short')) return false;
    const now = Date.now();
    if (this.waited?.hook !== name) this.waited = { hook: name, ms: 0, lookedAt: now };
    this.waited.ms += Math.min(now - this.waited.lookedAt, LONGEST_LOOK_MS);
    this.waited.lookedAt = now;
    const isSure = isOwed && (this.dialect.recordsStoppedReply || payload.hook_event_name === 'Stop');
    return this.waited.ms < (isSure ? PATIENCE_MS : BLIND_PATIENCE_MS);
  }

  /** The recording is catching up with the hook, as far as `end`. That starts the limit again. */
  sawProgress(end: number): void {
    if (end !== this.progress) this.waited = undefined;
    this.progress = end;
  }

  /** Whether a record that is dated after the hook goes first. qwen calls itself idle before it tidies up after a Stop. */
  yieldsTo(hooks: Hooks, record: Observation | undefined): boolean {
    const { turn } = this.ledger.state;
    const hasEnded = turn?.ending !== undefined || hooks[0].payload.hook_event_name === 'Stop';
    return !hasEnded && !isNewPrompt(record) && !(turn && isCommand(record)) && this.isOwed(hooks);
  }

  /** What the open turn streamed and did not record, if the stream's end is still that turn's. */
  unrecorded(hooks: Hooks, nextRecord: Observation | undefined): string {
    const { turn } = this.ledger.state;
    if (!turn || turn.ending?.lastWords) return '';
    const { streamed, promptsSince } = this.streamed(hooks);
    const laterPrompts = Math.max(hooks.filter(isPromptHook).length, isNewPrompt(nextRecord) ? 1 : 0);
    return streamed && laterPrompts <= promptsSince ? unrecordedText(turn, streamed) : '';
  }

  private isOwed(hooks: Hooks): boolean {
    const [hook] = hooks;
    const { state } = this.ledger;
    const { turn, chat } = state;
    // A process that another has replaced writes no more.
    if (hook.pid !== chat.qwenPid || hook.at < (turn?.at ?? 0)) return false;
    if (hook.payload.source === 'compact') return state.isCompacting;
    const seen = translateHook(hook, state);
    if (!turn) {
      if (seen?.kind === 'idle' && owesCommand(state, hook.at)) return true;
      const mayEndOwnTurn = (seen?.kind === 'idle' || seen?.kind === 'ending') && !hooks.some(isPromptHook);
      return mayEndOwnTurn && owesOwnTurn(state, this.streamed(hooks).streamed);
    }
    if (seen?.kind === 'ending') return Boolean(seen.reply?.trim()) && owesReply(turn, seen.reply ?? '');
    if (seen?.kind === 'idle' && mayAwaitHooks(this.dialect, state)) return false;
    const endsTurn = seen?.kind === 'idle' || seen?.kind === 'prompt' || seen?.kind === 'chat';
    return endsTurn && owesTurn(state, turn, () => this.streamed(hooks).streamed);
  }

  /** If a later turn has streamed too, this is that one's end. Its records then come, and follow all of this one's. */
  private streamed(hooks: Hooks): { streamed?: Streamed; promptsSince: number } {
    const { state, bridge } = this.ledger;
    const { file } = state.position.stream;
    this.tail = file ? readStreamTail(join(bridge.qwenDir, file), this.tail) : undefined;
    const { last, previous, changedAt = 0 } = this.tail ?? {};
    if (changedAt <= (state.turn?.at ?? state.position.idle_at)) return { promptsSince: 0 };
    const isNextPrompt = !last && (changedAt > hooks[0].at || hooks.some(isPromptHook));
    return isNextPrompt ? { streamed: previous, promptsSince: 1 } : { streamed: last, promptsSince: 0 };
  }
}
