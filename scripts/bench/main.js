// Usage: node scripts/bench/main.js [--quick] [MEASURE...]
// Measures plain qwen, `omnigent qwen` and omni-qwen on one real Omnigent server. docs/performance.md has the method.
// It exits with 1 if a target is missed.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import '../setup.js';

const MEASURES = [
  'start',
  'session',
  'latency',
  'approvals',
  'gate',
  'request',
  'footprint',
  'status',
  'drain',
  'crowd',
  'host',
  'page',
  'snapshots',
];

const { values, positionals } = parseArgs({ options: { quick: { type: 'boolean' } }, allowPositionals: true });
const unknown = positionals.find((name) => !MEASURES.includes(name));
if (unknown) {
  console.error(`There is no measure "${unknown}". Choose from: ${MEASURES.join(', ')}.`);
  process.exit(2);
}
if (process.platform !== 'linux') {
  console.error('The benchmark reads /proc. Run it on Linux.');
  process.exit(2);
}

const { startOmnigent } = await import('../../test/support/omnigent.js');
const { closeWorlds } = await import('./contenders.js');
const { isMissed, tableOf } = await import('./report.js');

/** --quick takes a tenth of the samples. */
const scaled = (count) => (values.quick ? Math.ceil(count / 10) : count);
const server = await startOmnigent();
const cleanUp = async () => (await closeWorlds(), server.close());
process.once('SIGINT', () => cleanUp().finally(() => process.exit(130)));

const rows = [];
try {
  for (const name of positionals.length > 0 ? positionals : MEASURES) {
    console.error(`Measuring: ${name}`);
    const measured = await (await import(`./${name}.js`)).measure({ server, scaled });
    console.error(tableOf(measured));
    rows.push(...measured);
    await closeWorlds();
  }
} finally {
  console.log(`Medians on ${availableParallelism()} cores (${cpus()[0].model}), Node ${process.versions.node}\n`);
  console.log(tableOf(rows));
  await cleanUp();
}
process.exitCode = rows.some(isMissed) ? 1 : 0;
