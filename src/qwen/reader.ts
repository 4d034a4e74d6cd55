import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sizeOf } from '../base/files.ts';
import type { Ledger } from '../bridge/ledger.ts';
import { MAX_LINE_BYTES, readLines } from '../bridge/lines.ts';
import { withdrawApproval } from '../session/approvals.ts';
import type { Position } from '../session/events.ts';
import type { Observation } from '../session/observations.ts';
import { observe } from '../session/observe.ts';
import { Preview, type Delta } from '../session/preview.ts';
import { commandInFlight } from '../session/queue.ts';
import type { OpenApproval } from '../session/state.ts';
import { graceMs, LONG_RECORD_LAG_MS } from '../session/turns.ts';
import type { Adapter } from './adapter.ts';
import { readSpool, translateHook, type SpooledHook } from './hooks.ts';
import { translateRecord } from './recording.ts';
import { claimStream, translateStreamLine } from './stream.ts';

/** A long backlog is read in slices, so that the daemon answers others in between. */
const SLICE_MS = 50;
const TURN_CLOSERS: Observation['kind'][] = ['idle', 'prompt', 'chat'];

/** Time for the recording to show the call of a request that the stream already has. */
const CALL_RECORDED_MS = 3000;

const TOO_LONG: Observation = {
  kind: 'fact',
  event: {
    type: 'notice',
    code: 'line_too_long',
    title: 'A record is missing here',
    text: `qwen recorded a line of over ${MAX_LINE_BYTES / 2 ** 20} MiB. Its own recording has it.`,
  },
};

const isPromptHook = ({ payload }: SpooledHook) => payload.hook_event_name === 'UserPromptSubmit';

/** Reads qwen's recording, hooks and stream into the journal, in the order in which things happened. */
export class Reader {
  /** False while what qwen wrote before this daemon started is still being read. */
  caughtUp = false;
  hasCalledModel = false;
  preview = new Preview();
  private backlog: { approvals: OpenApproval[]; readAt: number } = { approvals: [], readAt: 0 };
  /** The latest turn when the stream was last read to its end, and the time of the latest prompt hook. */
  private turnReadThrough: number | undefined;
  private promptedAt = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly onDelta: (delta: Delta) => void,
    private readonly adapter: Adapter = {},
  ) {
    ledger.on('recorded', (events) => {
      if (events.some(({ type }) => type === 'relaunch')) this.hasCalledModel = false;
    });
  }

  /** Reads what is there. Returns how soon to call again, if there is more to do than wait for qwen. */
  read(): number | undefined {
    const file = this.claimStream();
    const againInMs = this.readRecordsAndHooks();
    if (againInMs === 0) return 0;
    if (file) this.readStream(file);
    this.turnReadThrough = this.ledger.state.lastTurn?.id;
    this.withdrawStaleApprovals();
    this.caughtUp = true;
    return againInMs;
  }

  private readRecordsAndHooks(): number | undefined {
    const { chat, position } = this.ledger.state;
    const deadline = Date.now() + SLICE_MS;
    // Measured before the hooks are listed, so that no record is read ahead of a hook that preceded it.
    const size = chat.recording ? sizeOf(chat.recording) : 0;
    const hooks = readSpool(this.ledger.bridge.qwenDir);
    const switched = () => this.ledger.state.chat.recording !== chat.recording;

    for (const { text, end } of chat.recording ? readLines(chat.recording, position.recording) : []) {
      if (end > size) return 0;
      const { at = 0, seen } = translateRecord(text) ?? {};
      for (; hooks[0] && hooks[0].at < at; hooks.shift()) {
        this.takeHook(hooks[0]);
        if (switched()) return 0;
      }
      if (text === undefined) this.take(TOO_LONG, Date.now(), { recording: end });
      else this.take(at >= chat.since ? seen : undefined, at, { recording: end });
      if (Date.now() > deadline) return 0;
    }
    for (const hook of hooks) {
      const waitMs = this.lagOf(hook);
      if (waitMs > 0) return waitMs;
      this.takeHook(hook);
      if (switched()) return 0;
    }
    return undefined;
  }

  /** How long a hook that would end a turn, or a slash command, must still wait for its last records. */
  private lagOf(hook: SpooledHook): number {
    const { state } = this.ledger;
    const seen = translateHook(hook, state.chat);
    if (!seen || !TURN_CLOSERS.includes(seen.kind)) return 0;
    const commandMs = seen.kind === 'idle' && (commandInFlight(state) || state.isCompacting) ? LONG_RECORD_LAG_MS : 0;
    const hasOpenApproval = state.approvals.some(({ agent_id }) => !agent_id);
    return Math.min(hook.at - Date.now(), 0) + (state.turn ? graceMs(state.turn, hasOpenApproval) : commandMs);
  }

  private takeHook(hook: SpooledHook): void {
    const { state, bridge } = this.ledger;
    if (isPromptHook(hook)) this.promptedAt = hook.at;
    const amended = this.adapter.amendHook?.(hook) ?? hook;
    const seen = hook.name === state.position.hook ? undefined : translateHook(amended, state.chat);
    const mode = seen && hook.payload.permission_mode?.replace('_', '-');
    if (mode && mode !== state.approvalMode) this.ledger.record([{ type: 'approval_mode', mode }], { at: hook.at });
    if (seen?.kind === 'idle') {
      this.take({ ...seen, unrecorded: this.preview.unrecorded }, hook.at, { hook: hook.name, idle_at: hook.at });
    } else {
      this.take(seen, hook.at, { hook: hook.name });
    }
    rmSync(join(bridge.qwenDir, hook.name), { force: true });
  }

  /** A new stream file means a new qwen process, which has to prove its hooks again. */
  private claimStream(): string | undefined {
    const { state, bridge } = this.ledger;
    const file = claimStream(bridge);
    if (file && file !== state.position.stream.file) {
      this.hasCalledModel = false;
      this.ledger.record(state.ready ? [{ type: 'relaunch' }] : [], { src: { stream: { file, offset: 0 } } });
      // A restarted daemon that did not know this name would take the file for a new process's.
      this.ledger.checkpoint();
    }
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
    if (!this.caughtUp) this.backlog = { approvals: [...approvals], readAt: Date.now() };
    const isDue = Date.now() - this.backlog.readAt > CALL_RECORDED_MS;
    const isOver = (approval: OpenApproval) =>
      !turn ||
      (isDue &&
        this.backlog.approvals.includes(approval) &&
        !turn.calls.some(({ call_id }) => call_id === approval.call_id));
    this.ledger.record(approvals.filter((approval) => !approval.agent_id && isOver(approval)).map(withdrawApproval));
  }

  private take(given: Observation | undefined, at: number, src: Partial<Position>): void {
    const seen = given && this.adapter.amend ? this.adapter.amend(given) : given;
    const events = seen ? observe(this.ledger.state, seen, at) : [];
    this.ledger.record(events, { at, src });
    for (const event of events) {
      if (event.type === 'assistant_message' && this.caughtUp) this.preview.recorded(event.text);
      if (event.type === 'turn_end') this.preview = new Preview();
    }
  }
}
