import { join } from 'node:path';
import * as z from 'zod';
import { stateRoot, type Env } from '../../base/environment.ts';
import { JsonFile, makePrivateFolder } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { pollFor } from '../../base/timing.ts';
import { holdsPolicy, Proof } from '../dialects/abilities.ts';
import { knownProof } from '../dialects/known.ts';
import { Build, buildAt } from './builds.ts';
import type { Prober } from './probe.ts';

/** Raise it when the probe tries something new, so that each build is proved again. */
const PROBE_VERSION = 2;
/** The cause of a failure may have been the machine's, and have passed. */
const FAILURE_KEPT_MS = 24 * 60 * 60_000;
const MAX_USED_BUILDS = 10;
const OTHER_PROBE_WITHIN_MS = 10 * 60_000;

const KeptProof = Proof.extend({ version: z.literal(PROBE_VERSION), at: z.number() });
const UsedBuilds = z.object({ version: z.literal(1), builds: z.array(Build) });

/** What this machine has learned of builds of qwen. Deleting it costs only the time of a new probe. */
export class ProofStore {
  private readonly folder: string;
  private readonly used: JsonFile<z.infer<typeof UsedBuilds>>;

  constructor(private readonly env: Env) {
    this.folder = join(stateRoot(env), 'qwens');
    this.used = new JsonFile(join(this.folder, 'used.json'), UsedBuilds);
  }

  /** Those that sessions have run on under a policy, the latest first. */
  usedBuilds(): Build[] {
    return this.used.read()?.builds ?? [];
  }

  noteUse(build: Build): void {
    const builds = this.usedBuilds();
    if (builds[0]?.root === build.root && builds[0].stamp === build.stamp) return;
    this.makeFolder();
    const others = builds.filter(({ root, digest }) => root !== build.root || digest !== build.digest);
    this.used.write({ version: 1, builds: [build, ...others].slice(0, MAX_USED_BUILDS) });
  }

  buildAt(root: string, node: string): Build {
    return buildAt(root, node, this.usedBuilds());
  }

  /** The result that is kept here or shipped, if there is one. */
  find({ digest }: Build): Proof | undefined {
    const kept = this.fileOf(digest).read();
    return kept && (holdsPolicy(kept) || Date.now() - kept.at < FAILURE_KEPT_MS) ? kept : knownProof(digest);
  }

  /** Probes a build that has no result. Those who meet it at the same time share one probe. */
  async prove(build: Build, prober: Omit<Prober, 'env'> = {}, { again = false } = {}): Promise<Proof> {
    const found = () => (again ? undefined : this.find(build));
    const probe = async () => {
      const proof = await (await import('./probe.ts')).probe(build, { ...prober, env: this.env });
      this.fileOf(build.digest).write({ version: PROBE_VERSION, at: Date.now(), ...proof });
      return proof;
    };
    const waiting = { timeoutMs: OTHER_PROBE_WITHIN_MS, everyMs: 100, signal: prober.signal };
    return (
      found() ??
      withLock(
        join(this.makeFolder(), build.digest),
        () => found() ?? probe(),
        (attempt) => pollFor(attempt, waiting),
      )
    );
  }

  private fileOf(digest: string) {
    return new JsonFile(join(this.folder, `${digest}.json`), KeptProof);
  }

  private makeFolder(): string {
    makePrivateFolder(stateRoot(this.env));
    return makePrivateFolder(this.folder);
  }
}
