import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../../base/environment.ts';
import { holdsPolicy, type Proof } from '../dialects/abilities.ts';
import type { InstalledQwen } from '../launch/program.ts';
import { isBuildAt, updateRoot, type Build } from './builds.ts';
import type { ProofStore } from './store.ts';

/** How to start one build: the words that go before qwen's options, and further variables. */
export interface Start {
  command: string[];
  env: Env;
}

/** qwen's launcher starts the copy that this names, and not its latest update. */
const pinned = (bootstrap: string, updateRoot: string, version: string | null): Env => ({
  QWEN_CODE_MANAGED_NPM_PIN: JSON.stringify({ bootstrap, version, updateRoot }),
});

/** The launcher's other copies, newest first. They are started through the user's own command, and so its wrapper. */
function siblingsOf({ program, located }: InstalledQwen): (Start & { root: string })[] {
  if (!located?.launcher) return [];
  const { path, updates } = located.launcher;
  const kept = existsSync(join(updates, 'versions')) ? readdirSync(join(updates, 'versions')) : [];
  return [...kept.sort((a, b) => b.localeCompare(a, 'en', { numeric: true })), null].map((version) => ({
    root: version ? updateRoot(updates, version) : dirname(path),
    command: [program],
    env: pinned(path, dirname(updates), version),
  }));
}

function startOf({ root, node }: Build): Start {
  const launcher = join(realpathSync(root), 'cli-entry.js');
  if (!existsSync(launcher)) return { command: [node, join(root, 'cli.js')], env: {} };
  return { command: [node, launcher], env: pinned(launcher, join(root, 'updates'), null) };
}

/** A standalone qwen that updates itself keeps its former folder with ".old" added to the name. */
function formerPlaces(root: string): string[] {
  const parts = root.split('/');
  return parts.map((_, at) => parts.map((part, index) => (index === at ? `${part}.old` : part)).join('/')).slice(1);
}

/** The latest build on which a policy is known to hold, if it is still on disk. */
export function lastGoodBuild(
  qwen: InstalledQwen,
  store: ProofStore,
): (Start & { build: Build; proof: Proof }) | undefined {
  const siblings = siblingsOf(qwen);
  const node = qwen.located?.node ?? '';
  const places = [
    ...store.usedBuilds().flatMap((used) => [used.root, ...formerPlaces(used.root)].map((root) => ({ ...used, root }))),
    ...siblings.map(({ root }) => ({ root, node })),
  ];
  for (const { root, node } of places.filter((place) => isBuildAt(place.root) && existsSync(place.node))) {
    const build = store.buildAt(root, node);
    const proof = store.find(build);
    if (proof && holdsPolicy(proof))
      return { ...(siblings.find((sibling) => sibling.root === root) ?? startOf(build)), build, proof };
  }
  return undefined;
}
