// The builds that the tests cover, with what the probe found on each. `npm run versions` writes known.json.
import { isOlder } from '../../base/text.ts';
import type { Compatibility } from '../../bridge/records.ts';
import type { Proof } from './abilities.ts';
import { Dialect, UNPROVED } from './dialect.ts';
import known from './known.json' with { type: 'json' };

const KNOWN = known as (Proof & { version: string; digest: string })[];

const CURRENT_VERSION = '0.24.4';
const MAIN_VERSION = '0.29.4-test.main.20261205.bd629f0d';
export const OLDEST_VERSION = '0.12.0';
/** With no version named, npm on Node 20 picks an old qwen. */
export const INSTALL = `npm install -g @qwen-code/qwen-code@${CURRENT_VERSION}`;

const buildOf = (digest: string | undefined) => KNOWN.find((build) => build.digest === digest);

export const knownProof = (digest: string | undefined): Proof | undefined => buildOf(digest);

/** The speed-ups reach further into qwen than the probe looks, so they apply where all tests run with them. */
export const takesSpeedups = (digest: string | undefined) =>
  [CURRENT_VERSION, MAIN_VERSION].includes(buildOf(digest)?.version ?? '');

export const isTooOld = (version: string | undefined) => version !== undefined && isOlder(version, OLDEST_VERSION);

/** A qwen from before `--json-file` lets nothing move its recordings from ~/.qwen. */
export const hasFixedHome = (version = '') => isOlder(version, '0.15.6');

/** A launch that was stored without a dialect has that of its version. */
export function dialectOf({ dialect, version = CURRENT_VERSION }: Compatibility = {}): Dialect {
  const stored = Dialect.safeParse(dialect, { jitless: true }).data;
  const build = KNOWN.find((one) => one.version === version) ?? KNOWN.findLast((one) => !isOlder(version, one.version));
  return stored ?? { ...(build?.dialect ?? UNPROVED) };
}
