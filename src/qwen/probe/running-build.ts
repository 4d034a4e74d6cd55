import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { required } from '../../bridge/bridge.ts';
import type { Ledger } from '../../bridge/ledger.ts';
import type { Compatibility } from '../../bridge/records.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { dialectOf } from '../dialects/known.ts';
import type { GuardReport } from '../inside/contract.ts';
import { compatibilityOf } from '../launch/compatibility.ts';
import { guardReport } from '../launch/guard-report.ts';
import { fetchedUpdate, isBuildAt } from './builds.ts';
import { ProofStore } from './store.ts';

const NO_GUARD =
  "qwen was ended because it did not load omni-qwen's guard, so no policy would have held. A wrapper that replaces NODE_OPTIONS instead of adding to it can cause that.";
const NO_REWRITES = "qwen was ended because omni-qwen's guard cannot see when another hook changes a call.";

/** Follows which build runs in a launch, since qwen can restart as its own update, and proves each new process. */
export class RunningBuild {
  /** The same object for the whole launch. Its fields change with the build. */
  readonly dialect: Dialect;
  private compatibility: Compatibility;
  private provedPid: number | undefined;
  private updateSeen = '';
  private readonly store: ProofStore;

  /** `isGoverned` means that a policy or a budget is to hold. */
  constructor(
    private readonly ledger: Ledger,
    private readonly env: Env,
    private readonly isGoverned: boolean,
  ) {
    this.compatibility = required(ledger.bridge.launch).qwen ?? {};
    this.dialect = dialectOf(this.compatibility);
    this.store = new ProofStore(env);
  }

  /** While this is true, qwen gets no message and its hooks get no verdict. */
  get isUnproved(): boolean {
    const { ready, chat } = this.ledger.state;
    const { build, basic } = this.compatibility;
    return ready && build !== undefined && !basic && chat.qwenPid !== this.provedPid;
  }

  /** Resolves to the reason why qwen must be ended, if there is one. */
  async prove(): Promise<string | undefined> {
    const { build } = this.compatibility;
    if (!this.isUnproved || !build) return undefined;
    const pid = this.ledger.state.chat.qwenPid;
    const report = guardReport(this.ledger.bridge);
    const fault = report?.pid === pid ? await this.follow(report, build) : NO_GUARD;
    if (fault && this.isGoverned) return fault;
    this.provedPid = pid;
    return undefined;
  }

  /** Call now and then. An update is proved as soon as qwen has fetched it, so that the next start need not wait. */
  async proveUpdate(): Promise<void> {
    const { build, updates } = this.compatibility;
    const root = (updates && fetchedUpdate(updates)) ?? build?.root;
    if (!build || !root || !isBuildAt(root)) return;
    const seen = `${root} ${statSync(join(root, 'cli.js')).ctimeMs}`;
    if (seen === this.updateSeen) return;
    this.updateSeen = seen;
    await this.store.prove(this.store.buildAt(root, build.node));
  }

  private async follow(
    report: GuardReport,
    launched: NonNullable<Compatibility['build']>,
  ): Promise<string | undefined> {
    const { bridge } = this.ledger;
    const build = this.store.buildAt(report.root, launched.node);
    if (build.digest !== launched.digest) {
      const { workspace } = required(bridge.session);
      const next = compatibilityOf(build, await this.store.prove(build), { workspace, env: this.env });
      if (next.ungoverned && this.isGoverned)
        return `qwen was ended because it restarted as another build. ${next.ungoverned} Resume the session to go on with the last qwen that passed.`;
      this.compatibility = { ...next, basic: undefined, updates: this.compatibility.updates };
      bridge.launch.write({ ...required(bridge.launch), qwen: this.compatibility });
      Object.assign(this.dialect, next.dialect);
      if (!next.ungoverned) this.store.noteUse(build);
    }
    return this.dialect.appliesRewrites && !report.patches.includes('bus') ? NO_REWRITES : undefined;
  }
}
