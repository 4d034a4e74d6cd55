import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const OMNI_QWEN = join(ROOT, 'bin/omni-qwen.cjs');
export const QWEN = process.env.TEST_QWEN || join(ROOT, 'node_modules/.bin/qwen');

export const scratchFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'oq-test-')));
