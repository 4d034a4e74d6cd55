import type { Surroundings } from '../../base/environment.ts';
import { Failure } from '../../base/failure.ts';
import { excerpt } from '../../base/text.ts';
import type { Compatibility } from '../../bridge/records.ts';
import type { PolicyMode } from '../../core/consent/decisions.ts';
import { holdsPolicy, lacking, missingConveniences, policyFaults, type Proof } from '../dialects/abilities.ts';
import { dialectOf, INSTALL, isTooOld, OLDEST_VERSION } from '../dialects/known.ts';
import type { Build } from '../probe/builds.ts';
import { lastGoodBuild, type Start } from '../probe/fallback.ts';
import type { Prober } from '../probe/probe.ts';
import { ProofStore } from '../probe/store.ts';
import type { InstalledQwen } from './program.ts';
import { hookClash, refuseOwnSandbox } from './user-settings.ts';

const BASIC_LACKS = 'There is no streaming and no policy, and approvals are answered at the terminal, not on the web.';

/** The qwen that a session is to run, and how. */
export interface ChosenQwen extends Start {
  compatibility: Compatibility;
}

export const nameOf = ({ version }: { version?: string }) => (version ? `qwen ${version}` : 'This qwen');

/** What the installed qwen can do. `again` probes it even if that is known. */
export async function proveInstalled(qwen: InstalledQwen, prober: Prober, { again = false } = {}) {
  const { program, version, located, stderr } = qwen;
  if (isTooOld(version)) {
    const message = `qwen ${version} is too old: the oldest that works is ${OLDEST_VERSION}.`;
    throw new Failure('missing_program', message, `Upgrade it: ${INSTALL}`);
  }
  if (!located) {
    const guard = version
      ? `${program} does not load it, as when a wrapper replaces NODE_OPTIONS instead of adding to it, or qwen runs on Bun.`
      : `${program} does not tell its version. ${excerpt(stderr, 200)}`.trim();
    return { build: undefined, proof: { dialect: dialectOf({ version }), faults: { guard } } as Proof };
  }
  const store = new ProofStore(prober.env);
  const build = store.buildAt(located.root, located.node);
  return { build, proof: await store.prove(build, prober, { again }) };
}

/** How a session runs on a build with this proof, among these settings. */
export function compatibilityOf(build: Partial<Build>, proof: Proof, surroundings: Surroundings): Compatibility {
  const { root, digest, node, version } = build;
  const clash = proof.dialect.dropsHooks ? hookClash(surroundings) : undefined;
  const ungoverned = clash
    ? `${nameOf(build)} drops omni-qwen's hooks when ${clash}.`
    : !holdsPolicy(proof) && `${nameOf(build)} cannot be governed. ${policyFaults(proof)}`;
  const isBasic = clash !== undefined || lacking(proof, 'mirror').length > 0;
  const missing = !isBasic && missingConveniences(proof);
  return {
    version,
    basic: isBasic ? `${ungoverned} ${BASIC_LACKS}` : undefined,
    ungoverned: ungoverned || undefined,
    note: missing ? `${nameOf(build)} runs without: ${missing}.` : undefined,
    build: root && digest && node ? { root, digest, node } : undefined,
    // Basic mode has no hook between two steps.
    dialect: isBasic ? { ...proof.dialect, joinsTurn: false } : proof.dialect,
  };
}

/** The installed qwen, or if no policy can hold on it, the last one that passed. Failing that, it is refused. */
export async function chooseQwen(
  qwen: InstalledQwen,
  policy: PolicyMode,
  caller: Surroundings & Prober,
): Promise<ChosenQwen> {
  const store = new ProofStore(caller.env);
  const { build, proof } = await proveInstalled(qwen, caller);
  const installed = compatibilityOf(build ?? qwen, proof, caller);
  const choose = (start: Start, compatibility: Compatibility, used?: Build) => {
    if (!compatibility.basic) refuseOwnSandbox(caller);
    if (used && !compatibility.ungoverned) store.noteUse(used);
    return { ...start, compatibility: { ...compatibility, updates: qwen.located?.launcher?.updates } };
  };
  if (!installed.ungoverned || policy === 'off') return choose({ command: [qwen.program], env: {} }, installed, build);

  // A wrapper that keeps the guard out may set what its qwen needs, so no other is started in its place.
  const last = build && !holdsPolicy(proof) ? lastGoodBuild(qwen, store) : undefined;
  const earlier = last && compatibilityOf(last.build, last.proof, caller);
  if (!last || !earlier || earlier.ungoverned) {
    const remedy = build
      ? `Install a tested qwen (${INSTALL})`
      : "Correct that, or name qwen's own command in OMNIGENT_QWEN_PATH";
    const hint = `${remedy}, or pass --policy off${installed.basic ? ' for basic mode' : ''}.`;
    throw new Failure('usage', `No policy can be enforced. ${installed.ungoverned}`, hint);
  }
  const instead = `This session runs ${nameOf(last.build)} from ${last.build.root}, the last that passed.`;
  const note = [installed.ungoverned, instead, earlier.note].filter(Boolean).join(' ');
  return choose({ command: last.command, env: last.env }, { ...earlier, note }, last.build);
}
