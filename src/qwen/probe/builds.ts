import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson, readText } from '../../base/files.ts';

/** One copy of qwen on disk. A version number does not tell one from a changed copy, and the digest does. */
export const Build = z.object({
  root: z.string(),
  version: z.string().optional(),
  digest: z.string(),
  /** Changes whenever a file does, and is quick to take. */
  stamp: z.string(),
  /** The Node that runs it. */
  node: z.string(),
});
export type Build = z.infer<typeof Build>;

const Manifest = z.object({ version: z.string() });

export const isBuildAt = (root: string) => existsSync(join(root, 'cli.js'));

export const versionAt = (root: string) => parseJson(Manifest, readText(join(root, 'package.json')))?.version;

/** The program's own code, as paths from `root`. */
function codeFiles(root: string): string[] {
  const within = (folder: string) => (existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : []);
  const chunks = within('chunks').map((name) => join('chunks', name));
  return [...within('.'), ...chunks].filter((path) => path.endsWith('.js')).sort();
}

function hashOf(files: string[], partOf: (file: string) => string | Buffer): string {
  const hash = createHash('sha256');
  for (const file of files) hash.update(`${file}\0`).update(partOf(file));
  return hash.digest('hex').slice(0, 32);
}

/** The build in `root`. Its files are read only if none of the `seen` builds has its stamp. */
export function buildAt(root: string, node: string, seen: Build[] = []): Build {
  const files = codeFiles(root);
  const stamp = hashOf(files, (file) => {
    const { ino, size, ctimeMs } = statSync(join(root, file));
    return `${ino} ${size} ${ctimeMs}`;
  });
  const known = seen.find((build) => build.root === root && build.stamp === stamp);
  const digest = known?.digest ?? hashOf(files, (file) => readFileSync(join(root, file)));
  return { root, version: versionAt(root), digest, stamp, node };
}

/** Where qwen's launcher keeps the update of this version. */
export const updateRoot = (updates: string, version: string) =>
  join(updates, 'versions', version, 'node_modules/@qwen-code/qwen-code');

/** The folder of the update that the launcher would start next, if it has fetched one. */
export function fetchedUpdate(updates: string): string | undefined {
  const version = parseJson(Manifest, readText(join(updates, 'active.json')))?.version;
  return version && updateRoot(updates, version);
}
