import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT } from './paths.js';

/** The path of that version of qwen, which is installed on first use. */
export async function qwenCommand(version) {
  return (await execa(join(ROOT, 'scripts/install-qwen.sh'), [version], { stderr: 'inherit' })).stdout;
}
