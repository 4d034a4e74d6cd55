import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { readFile, writeFile } from './files.js';
import { ROOT } from './paths.js';

const PACKAGE = 'node_modules/@qwen-code/qwen-code';
export const STOCK_QWEN = realpathSync(join(ROOT, 'node_modules/.bin/qwen'));

/**
 * Installs a copy of a real qwen under `prefix`, and returns the path of its launcher. Each of `changes` is a pattern
 * and its replacement, which must apply somewhere in qwen's code.
 */
export function alteredQwen(prefix, changes, { version, source = dirname(STOCK_QWEN) } = {}) {
  const root = join(prefix, PACKAGE);
  mkdirSync(root, { recursive: true });
  for (const name of readdirSync(source)) {
    if (/\.js(on)?$|^chunks$/.test(name)) cpSync(join(source, name), join(root, name), { recursive: true });
    else symlinkSync(join(source, name), join(root, name));
  }
  const unused = new Set(changes);
  for (const name of readdirSync(join(root, 'chunks')).filter((name) => name.endsWith('.js'))) {
    const code = readFileSync(join(root, 'chunks', name), 'utf8');
    const changed = changes.reduce((before, change) => {
      const after = before.replaceAll(...change);
      if (after !== before) unused.delete(change);
      return after;
    }, code);
    if (changed !== code) writeFileSync(join(root, 'chunks', name), changed);
  }
  assert.deepEqual([...unused], [], 'These changes fit nothing.');
  if (version) writeFile(join(root, 'package.json'), { ...JSON.parse(readFile(join(root, 'package.json'))), version });
  return join(root, 'cli-entry.js');
}

/** Leaves such a copy in `home` as the stock qwen does when it has fetched an update. */
export function fetchUpdate(home, version, changes) {
  const updates = join(home, '.qwen/updates/npm', createHash('sha256').update(STOCK_QWEN).digest('hex').slice(0, 16));
  alteredQwen(join(updates, 'versions', version), changes, { version });
  const baseVersion = JSON.parse(readFile(join(dirname(STOCK_QWEN), 'package.json'))).version;
  const active = { version, bootstrap: STOCK_QWEN, baseVersion, bootstrapCtimeMs: statSync(STOCK_QWEN).ctimeMs };
  writeFile(join(updates, 'active.json'), active);
}
