import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Bridge } from '../../src/bridge/bridge.ts';

/** An empty bridge dir that is removed when the test ends. */
export function scratchBridge(context) {
  const bridge = new Bridge(mkdtempSync(join(tmpdir(), 'omni-qwen-unit-')));
  mkdirSync(bridge.qwenDir);
  context.after(() => rmSync(bridge.dir, { recursive: true, force: true }));
  return bridge;
}
