import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import { qwenCommand } from '../../test/support/install.js';
import { ROOT } from '../../test/support/paths.js';
import { MAIN_VERSION } from '../../test/support/qwens.js';
import { SERVERS } from '../../test/support/servers.js';
import { reportOf } from './report.js';

/** A session keeps about one core busy. More files than cores would make qwen late, and many stall the server. */
const AT_ONCE = Number(process.env.TEST_AT_ONCE ?? Math.min(availableParallelism(), 4));

/** One server of each kind serves all runs. It starts when the first of them needs it. */
const servers = {};

async function execute(run, { live }) {
  const server = run.server && (await (servers[run.server] ??= SERVERS[run.server]()));
  const qwen = run.onMain ? { TEST_QWEN: await qwenCommand(MAIN_VERSION) } : {};
  const { all, failed, durationMs } = await execa(
    process.execPath,
    ['--import=tsx', '--test-reporter=spec', ...run.args],
    {
      cwd: ROOT,
      env: { TEST_SHARED_SERVER: JSON.stringify(server), NODE_TEST_CONTEXT: undefined, ...qwen },
      stdio: live ? ['ignore', ['pipe', 'inherit'], ['pipe', 'inherit']] : ['ignore', 'pipe', 'pipe'],
      all: true,
      reject: false,
    },
  );
  const result = { name: run.name, passed: !failed, seconds: durationMs / 1000, output: all };
  if (!live) console.log(reportOf(result));
  return result;
}

/** Works through the runs in their order. One more lane takes those that mostly wait. A lone run shows as it goes. */
export async function executeAll(runs) {
  const results = [];
  const busy = runs.filter(({ waits }) => !waits);
  const waiting = runs.filter(({ waits }) => waits);
  async function lane(next) {
    for (let run = next(); run; run = next()) results.push(await execute(run, { live: runs.length === 1 }));
  }
  const lanes = Array.from({ length: AT_ONCE }, () => lane(() => busy.shift() ?? waiting.shift()));
  const outcomes = await Promise.allSettled([...lanes, lane(() => waiting.shift())]);
  await Promise.allSettled(Object.values(servers).map(async (server) => (await server).close()));
  for (const { status, reason } of outcomes) if (status === 'rejected') throw reason;
  return results;
}
