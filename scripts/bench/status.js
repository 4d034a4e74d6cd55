import { execFileSync } from 'node:child_process';
import { OMNI_QWEN } from '../../test/support/paths.js';
import { OURS, warmSession } from './contenders.js';
import { median, samples, timed } from './report.js';

export async function measure({ server, scaled }) {
  const { world, id } = await warmSession(server, OURS);
  const run = (...args) => timed(() => execFileSync(process.execPath, args, { env: world.env }));
  const pairs = await samples(scaled(100), async () => [
    await run(OMNI_QWEN, 'status', id, '--json'),
    await run('-e', '0'),
  ]);
  const [ours, base] = [0, 1].map((side) => median(pairs.map((times) => times[side])));
  return [{ name: '`omni-qwen status --json`', unit: 'ms', ours, base, against: '`node -e 0`', most: 2.5 }];
}
