import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../base/failure.ts';
import { destinationOf, isWithin } from '../../base/paths.ts';
import { pollFor } from '../../base/timing.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { GateRequest } from '../../core/consent/decisions.ts';
import type { JournalEvent } from '../../core/events.ts';
import { callsOfOthers, trimAllStores } from '../../lifecycle/review/neighbours.ts';
import { haveAgentsAtWork, isStretchOver, recordsOf } from '../../lifecycle/review/turns.ts';
import type { Dialect } from '../../qwen/dialects/dialect.ts';
import { qwenHome } from '../../qwen/history/folders.ts';
import { canWrite, reachOf } from '../../qwen/writing-calls.ts';
import { isPartOf } from '../../workspace/snapshots/list.ts';
import { ensureBase } from '../../workspace/turns/base.ts';
import type { Records, Stretch, TurnName, WritingCall } from '../../workspace/turns/records.ts';
import { closeStretch, prepareFor } from '../../workspace/turns/stretch.ts';
import type { Log } from '../log.ts';
import { WritingCalls } from './calls.ts';

/** It leaves a hook the time to reply. */
const SNAPSHOT_WITHIN_MS = 20_000;
/** A folder whose first snapshot took this long to fail is not tried again in this launch. */
const HOPELESS_MS = 10_000;
/** After a longer absence of the daemon, anybody may have changed the files of a call that was running. */
const BRIEF_ABSENCE_MS = 60_000;
const RECORDED_WITHIN_MS = 3000;
const TRIM_EVERY_BYTES = 16 * 2 ** 20;

const TOO_SLOW = `Its snapshot took over ${SNAPSHOT_WITHIN_MS / 1000} s, and the call did not wait longer.`;
const UNANNOUNCED = "A call ran unannounced, as when omni-qwen's daemon was away.";

interface Parts {
  ledger: Ledger;
  /** The one in use, and the one in which commands start. */
  folders: () => [string, string];
  dialect: Dialect;
  /** Without hooks, a turn's snapshot is taken as it starts. */
  hasHooks: boolean;
  log: Log;
}

/** Records what each turn does to the files. A turn that calls no writing tool costs nothing. */
export class TurnFiles {
  private readonly records: Records;
  private readonly calls: WritingCalls;
  private readonly agentTools = new Map<string, string>();
  private readonly hopeless = new Map<string, string>();
  private readonly absence: WritingCall[] = [];
  private readonly startedAt = Date.now();
  private stretch: Stretch | undefined;
  private basedOn: string | undefined;
  private work: Promise<void> = Promise.resolve();

  constructor(private readonly parts: Parts) {
    const { ledger } = parts;
    this.records = recordsOf(ledger.bridge, process.env);
    this.calls = new WritingCalls(this.records);
    this.stretch = this.records.stretch.read();
    const [from, to] = [this.stretch ? statSync(this.records.stretch.path).mtimeMs : Infinity, Date.now()];
    if (to - from > BRIEF_ABSENCE_MS) this.absence.push({ folders: ['/'], words: '', from, to, lingers: false });
    ledger.on('recorded', (events) => events.forEach((event) => this.see(event)));
    this.closeIfOver();
    this.takeBase();
  }

  /** Resolves once the call may run: when what it can change has been copied, or that has failed. */
  async beforeCall({ subject: { tool, input, agent_id }, caller, callId }: GateRequest): Promise<void> {
    const { state } = this.parts.ledger;
    if (!canWrite(tool)) return;
    const folders = this.folders();
    const workspace = folders.at(-1)!;
    const call = { ...reachOf(tool, input, { workspace, env: process.env }), id: callId, folders, from: Date.now() };
    const isMemory =
      call.file && !isWithin(call.file, workspace) && isWithin(call.file, qwenHome(workspace, process.env));
    if (isMemory) return this.calls.add({ ...call, to: 0 });
    // A turn that qwen begins by itself is known only from its recording, which a hook can outrun.
    const isNextTurns =
      !state.turn && !agent_id && (await pollFor(() => state.turn, { timeoutMs: RECORDED_WITHIN_MS }));
    // The others are qwen's own memory agent, and a qwen that a command has started.
    if (!(isNextTurns || (caller === 'background' ? agent_id : state.turn))) return;
    const prepared = this.begin(call);
    const { stretch } = this;
    const isLate = await Promise.race([prepared, sleep(SNAPSHOT_WITHIN_MS, true, { ref: false })]);
    if (isLate && stretch) stretch.failure ??= TOO_SLOW;
  }

  settled(): Promise<void> {
    return this.work;
  }

  /** Resolves once all is recorded, after qwen's end. */
  async finish(): Promise<void> {
    await this.settled();
    await Promise.all([this.records.store.dropScratch(), trimAllStores(process.env)]).catch((error: unknown) =>
      this.parts.log.problem('trimming the snapshots', error),
    );
  }

  private folders(): Stretch['folders'] {
    const [inUse = '', own] = this.parts.folders().map((folder) => destinationOf(folder));
    return own && !isPartOf(own, inUse) ? [inUse, own] : [inUse];
  }

  private see(event: JournalEvent): void {
    if (this.calls.follow(event)) void this.inTurn('noting a call', () => this.calls.save());
    else this.noticeUnannounced(event);
    if (['turn_start', 'turn_end', 'tool_result', 'agent_step', 'agent_end', 'session_end'].includes(event.type))
      this.closeIfOver();
    if (['chat', 'recording_moved', 'turn_start', 'tool_result'].includes(event.type)) this.takeBase();
    if (event.type === 'turn_start' && !this.parts.hasHooks)
      void this.begin({ folders: this.folders(), words: '', from: Date.now(), lingers: true });
  }

  /** With no policy, a hook that finds no daemon lets its call run. */
  private noticeUnannounced(event: JournalEvent): void {
    const { ledger, dialect, hasHooks } = this.parts;
    const step = event.type === 'agent_step' ? event.step : event;
    if (step.type === 'tool_call' && event.type === 'agent_step') this.agentTools.set(step.call_id, step.tool);
    if (step.type !== 'tool_result') return;
    const tool = event.type === 'tool_result' ? event.tool : this.agentTools.get(step.call_id);
    this.agentTools.delete(step.call_id);
    const to = Date.parse(event.at);
    const isNews = hasHooks && dialect.hasCallIds && ledger.state.ready && !this.calls.has(step.call_id);
    if (!isNews || !step.ran || !tool || !canWrite(tool)) return;
    const before = this.stretch?.snapshots[0];
    const call = { folders: this.folders(), words: '', from: before?.at ?? Date.now(), to, lingers: false };
    void this.begin(call);
    if (this.stretch && !(before && before.at < this.startedAt)) this.stretch.failure ??= UNANNOUNCED;
  }

  private begin(call: WritingCall): Promise<void> {
    const turn = this.turnNow();
    if (!turn) return Promise.resolve();
    this.takeBase();
    const folders = this.folders();
    if (this.stretch && !isDeepStrictEqual(this.stretch.folders, folders)) this.close([]);
    const isAfterTurn = !this.parts.ledger.state.turn;
    const stretch = (this.stretch ??= {
      version: 1,
      turn,
      folders,
      from: isAfterTurn ? Date.now() : call.from,
      snapshots: [],
      isAfterTurn,
      originals: [],
    });
    this.calls.add(call);
    return this.inTurn(
      'taking a snapshot',
      async () => {
        this.calls.save();
        if (!call.file) stretch.failure ??= this.hopeless.get(folders[0]);
        await prepareFor(this.records.store, stretch, call.file);
        this.records.stretch.write(stretch);
      },
      (cause) => (stretch.failure ??= cause),
    );
  }

  /** What a background agent does between turns belongs to the last one. */
  private turnNow(): TurnName | undefined {
    const { turn, lastTurn, turnCount, lastPrompt } = this.parts.ledger.state;
    const id = (turn ?? lastTurn)?.id;
    return id === undefined ? undefined : { number: turnCount, id, prompt: lastPrompt };
  }

  private closeIfOver(): void {
    const { state } = this.parts.ledger;
    if (!this.stretch || !isStretchOver(this.stretch, state)) return;
    const lasting = haveAgentsAtWork(state) ? this.calls.open.filter(({ id }) => id !== undefined) : [];
    this.close(lasting);
    for (const call of lasting) void this.begin(call);
  }

  private close(lasting: WritingCall[]): void {
    const { stretch, records } = this;
    if (!stretch) return;
    this.stretch = undefined;
    const since = stretch.from;
    // Until its snapshot, a command that lingers may still write.
    const own = this.calls.since(since).map((call) => ({ ...call, to: call.lingers ? undefined : call.to }));
    this.calls.end(since, lasting);
    const absence = this.absence.splice(0);
    void this.inTurn("recording a turn's changes", async () => {
      const others = () => [...absence, ...callsOfOthers(this.parts.ledger.bridge, since, process.env)];
      await closeStretch(records, stretch, () => ({ since, own, others: others() }));
      this.calls.save();
      await records.makeRoom();
      if (records.store.addedBytes < TRIM_EVERY_BYTES) return;
      records.store.addedBytes = 0;
      await trimAllStores(process.env);
    });
  }

  private takeBase(): void {
    const { state } = this.parts.ledger;
    const [folder] = this.folders();
    if (folder === this.basedOn || state.end) return;
    const hasWorkedThere = this.basedOn === undefined && state.turnCount > 0;
    this.basedOn = folder;
    const from = Date.now();
    void this.inTurn(
      undefined,
      () => ensureBase(this.records, folder, hasWorkedThere),
      (cause) => {
        if (Date.now() - from > HOPELESS_MS) this.hopeless.set(folder, cause);
      },
    );
  }

  /** Runs `step` after those before it, with the store to itself. It never rejects, and logs a failure of `doing`. */
  private inTurn(
    doing: string | undefined,
    step: () => unknown,
    onFailure?: (cause: string) => unknown,
  ): Promise<void> {
    return (this.work = this.work
      .then(async () => void (await this.records.store.use(step)))
      .catch((error: unknown) => {
        onFailure?.(messageOf(error));
        if (doing) this.parts.log.problem(doing, error);
      }));
  }
}
