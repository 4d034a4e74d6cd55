import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sizeOf } from '../../base/files.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import { MAX_LINE_BYTES, readLines } from '../../bridge/lines.ts';
import { withdrawApproval } from '../../core/consent/approvals.ts';
import type { Position } from '../../core/events.ts';
import type { Observation } from '../../core/turn/observations.ts';
import { observe } from '../../core/turn/observe.ts';
import { Preview, type Delta } from '../../core/turn/preview.ts';
import { releaseCalls } from '../../core/turn/replies.ts';
import type { OpenApproval } from '../../core/state.ts';
import { amend, amendHook } from '../dialects/amend.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { isPromptHook, readSpool, translateHook, type SpooledHook } from './hook-spool.ts';
import { Meter } from './meter.ts';
import { movedRecording, startedInWorktree } from './moved-recording.ts';
import { RecordWait, type Hooks } from './record-wait.ts';
import { translateRecord } from './recording.ts';
import { claimStream, translateStreamLine } from './stream.ts';

/** A long backlog is read in slices, so that the daemon answers others in between. */
const SLICE_MS = 50;
const LOOK_AGAIN_MS = 100;

const TOO_LONG: Observation = {
  kind: 'fact',
  event: {
    type: 'notice',
    code: 'line_too_long',
    title: 'A record is missing here',
    text: `qwen recorded a line of over ${MAX_LINE_BYTES / 2 ** 20} MiB. Its own recording has it.`,
  },
};

const isAny = (hooks: SpooledHook[]): hooks is Hooks => hooks.length > 0;

/** Reads qwen's recording, hooks and stream into the journal, in the order in which things happened. */
export class Reader {
  /** False while what qwen wrote before this daemon started is still being read. */
  caughtUp = false;
  hasCalledModel = false;
  preview = new Preview();
  /** The hooks that wait for records. While there are any, the journal is behind qwen. */
  held: SpooledHook[] = [];
  readonly meter: Meter;
  private readonly wait: RecordWait;
  /** The approvals in the stream's backlog that qwen has gone on from. */
  private readonly passed = new Set<string>();
  /** The latest turn when the stream was last read to its end, and the time of the latest prompt hook. */
  private turnReadThrough: number | undefined;
  private promptedAt = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly onDelta: (delta: Delta) => void,
    private readonly dialect: Dialect,
    /** In basic mode, this stands in for the hooks. */
    private readonly amendBasic = (seen: Observation) => seen,
  ) {
    this.meter = new Meter(ledger);
    this.wait = new RecordWait(ledger, dialect);
    ledger.on('recorded', (events) => {
      if (events.some(({ type }) => type === 'relaunch')) this.hasCalledModel = false;
    });
  }

  /**
   * Reads what is there. Returns how soon to call again, if there is more to do than wait for qwen.
   * With `isFinal`, no hook waits for records.
   */
  read({ isFinal = false } = {}): number | undefined {
    const file = this.claimStream();
    if (!this.readRecordsAndHooks(isFinal)) return 0;
    // What follows a waiting prompt belongs to a turn that the journal does not have yet.
    if (file && !this.held.some(isPromptHook)) this.readStream(file);
    this.turnReadThrough = this.ledger.state.lastTurn?.id;
    this.withdrawStaleApprovals();
    const { turn } = this.ledger.state;
    if (turn?.heldCalls?.some(({ call_id }) => call_id === turn.lastAsked))
      this.ledger.record(releaseCalls(this.ledger.state));
    if (isFinal) this.meter.countAll();
    this.caughtUp = true;
    return this.held.length > 0 ? LOOK_AGAIN_MS : undefined;
  }

  /** Returns whether it got to the end of the recording. */
  private readRecordsAndHooks(isFinal: boolean): boolean {
    const { state, bridge } = this.ledger;
    const { recording, since } = state.chat;
    const deadline = Date.now() + SLICE_MS;
    // Measured before the hooks are listed, so that no record is read ahead of a hook that preceded it.
    const size = recording ? sizeOf(recording) : 0;
    const hooks = readSpool(bridge.qwenDir);
    const switched = () => state.chat.recording !== recording;
    this.ledger.record(movedRecording(hooks, state));
    if (switched()) return false;

    for (const { text, end } of recording ? readLines(recording, state.position.recording) : []) {
      if (end > size) return false;
      const { at = 0, seen } = translateRecord(text) ?? {};
      if (isAny(hooks) && at <= hooks[0].at) this.wait.sawProgress(end);
      // A command's result is the next record, and says whether it showed anything.
      if (seen?.kind === 'command_ran' && end === size && !isFinal) break;
      for (; isAny(hooks) && hooks[0].at < at && !this.wait.yieldsTo(hooks, seen); hooks.shift()) {
        this.takeHook(hooks, seen);
        if (switched()) return false;
      }
      if (text === undefined) this.take(TOO_LONG, Date.now(), { recording: end });
      else this.take(at >= since ? seen : undefined, at, { recording: end });
      if (Date.now() > deadline) return false;
    }
    for (; isAny(hooks) && (isFinal || !this.wait.holds(hooks)); hooks.shift()) {
      this.takeHook(hooks);
      if (switched()) return false;
    }
    this.held = hooks;
    return true;
  }

  /** Takes the first of `hooks`. */
  private takeHook(hooks: Hooks, nextRecord?: Observation): void {
    const [hook] = hooks;
    const { state, bridge } = this.ledger;
    if (isPromptHook(hook)) this.promptedAt = hook.at;
    const amended = amendHook(hook, this.dialect, state);
    const seen = hook.name === state.position.hook ? undefined : translateHook(amended, state);
    const mode = seen && hook.payload.permission_mode?.replace('_', '-');
    if (mode && mode !== state.approvalMode) this.ledger.record([{ type: 'approval_mode', mode }], { at: hook.at });
    if (seen?.kind === 'idle') {
      this.ledger.record(releaseCalls(state), { at: hook.at });
      const unrecorded = this.wait.unrecorded(hooks, nextRecord);
      const idle = amend({ ...seen, unrecorded }, this.dialect, state);
      this.take(idle, hook.at, { hook: hook.name, ...(idle && { idle_at: hook.at }) });
    } else {
      this.take(seen, hook.at, { hook: hook.name });
    }
    if (seen?.kind === 'chat') this.ledger.record(startedInWorktree(hook, this.ledger), { at: hook.at });
    rmSync(join(bridge.qwenDir, hook.name), { force: true });
  }

  /** A new stream file means a new qwen process, which has to prove its hooks again. */
  private claimStream(): string | undefined {
    const { state, bridge } = this.ledger;
    const file = claimStream(bridge, () => {
      this.hasCalledModel = false;
      if (state.ready) this.ledger.record([{ type: 'relaunch' }]);
    });
    if (file && file !== state.position.stream.file) this.ledger.record([], { src: { stream: { file, offset: 0 } } });
    return file;
  }

  private readStream(file: string): void {
    const { state, bridge } = this.ledger;
    for (const { text, end } of readLines(join(bridge.qwenDir, file), state.position.stream.offset)) {
      const news = translateStreamLine(text);
      const src = { stream: { file, offset: end } };
      if (news?.kind === 'fact' || news?.kind === 'response') {
        this.take(news, Date.now(), src);
        continue;
      }
      this.ledger.record([], { src });
      if (news?.kind === 'reply_start') this.hasCalledModel = true;
      if (news?.kind === 'model_call' && !this.caughtUp)
        for (const { approval_id } of state.approvals) this.passed.add(approval_id);
      if (news?.kind === 'model_call') this.preview.unrecorded = '';
      if (news?.kind === 'text' || news?.kind === 'thought') this.show(news.kind, news.text);
    }
  }

  private show(kind: Delta['kind'], delta: string): void {
    // It starts right after the failure, as its last hooks may be on their way already.
    if (this.isRetry()) this.ledger.record([{ type: 'turn_start' }], { at: this.ledger.state.position.idle_at + 1 });
    const { turn, preview } = this.ledger.state;
    if (!turn || !this.caughtUp) return;
    const text = kind === 'text' ? this.preview.streamed(delta) : delta;
    if (text) this.onDelta({ kind, text, preview });
  }

  /** No hook or record announces Ctrl+Y's retry of a failed turn. It shows as new text with no new prompt. */
  private isRetry(): boolean {
    const { state, bridge } = this.ledger;
    if (state.turn || state.lastTurn?.outcome !== 'failed' || state.lastTurn.id !== this.turnReadThrough) return false;
    return this.promptedAt < state.position.idle_at && !readSpool(bridge.qwenDir).some(isPromptHook);
  }

  /** The stream is read last, so after a pause it can hold requests for calls that are long over. */
  private withdrawStaleApprovals(): void {
    const { turn, approvals } = this.ledger.state;
    const isOver = ({ approval_id, call_id }: OpenApproval) =>
      !turn || (this.passed.has(approval_id) && !turn.calls.some((call) => call.call_id === call_id));
    this.ledger.record(
      approvals
        .filter((approval) => !approval.agent_id && isOver(approval))
        .map((approval) => withdrawApproval(this.ledger.state, approval)),
    );
  }

  private take(given: Observation | undefined, at: number, src: Partial<Position>): void {
    const seen = given && amend(this.amendBasic(given), this.dialect, this.ledger.state);
    const reply = seen?.kind === 'reply' ? seen.parts.find((part) => part.kind === 'text') : undefined;
    if (reply?.kind === 'text' && this.caughtUp && this.ledger.state.turn) this.preview.recorded(reply.text);
    const events = seen ? observe(this.ledger.state, seen, at) : [];
    const endsTurn = events.some(({ type }) => type === 'turn_end');
    if (endsTurn) this.meter.countAll(at);
    if (seen?.kind === 'fact' && seen.event.type === 'usage') this.meter.count(seen.event, seen.responseId, at, src);
    else this.ledger.record(events, { at, src });
    if (endsTurn) this.preview = new Preview();
  }
}
