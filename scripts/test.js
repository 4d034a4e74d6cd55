// Usage: node scripts/test.js [--more | --versions | FILE...]
// By default: the unit tests, and the end-to-end tests against the built-in server.
// With --more: the end-to-end and the long tests against the real Omnigent, then the browser and install tests.
// With --versions: the core tests on each tested qwen and Omnigent, then those that only older qwens have.
// Named files run against the server in TEST_SERVER (built-in or omnigent).
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import './setup.js';

const { execa } = await import('execa');
const { ROOT } = await import('../test/support/paths.js');
const { qwenCommand } = await import('../test/support/qwens.js');
const { SETUPS } = await import('../test/e2e/versions/table.js');
const { SERVER_KIND, SERVERS } = await import('../test/support/servers.js');

const all = readdirSync(join(ROOT, 'test'), { recursive: true }).filter((name) => name.endsWith('.test.js'));
const under = (...folders) => all.filter((name) => folders.includes(dirname(name))).map((name) => join('test', name));
const units = all.filter((name) => !name.startsWith('e2e/')).map((name) => join('test', name));

const CORE = 'test/e2e/versions/core.test.js';

async function coreRun({ qwen, omnigent }) {
  const env = { TEST_QWEN: await qwenCommand(qwen), TEST_OMNIGENT_VERSION: omnigent };
  return { kind: 'omnigent', version: omnigent, files: [CORE], env };
}

/** The long files run one at a time: several sessions each, side by side, stall Omnigent on two cores. */
async function plan(words) {
  switch (words[0]) {
    case undefined:
      return [{ kind: 'built-in', atOnce: 2, files: [...under('e2e', 'e2e/built-in'), ...units] }];
    case '--more':
      return [
        { kind: 'omnigent', atOnce: 2, files: under('e2e') },
        { kind: 'omnigent', files: under('e2e/omnigent', 'e2e/long') },
        { kind: 'built-in', files: under('e2e/browser', 'e2e/install') },
      ];
    case '--versions':
      return [
        ...(await Promise.all(SETUPS.map(coreRun))),
        { kind: 'omnigent', files: under('e2e/versions').filter((file) => file !== CORE) },
      ];
    default:
      return [{ kind: SERVER_KIND, files: words }];
  }
}

for (const { kind, version, atOnce = 1, files, env } of await plan(process.argv.slice(2))) {
  console.log(`Running ${files.length} test files against the ${kind} server.`, env ?? '');
  const server = await SERVERS[kind]({ version });
  const flags = ['--import=tsx', '--test', `--test-concurrency=${atOnce}`, '--test-reporter=spec'];
  const { exitCode = 1 } = await execa(process.execPath, [...flags, ...files], {
    cwd: ROOT,
    env: { ...env, TEST_SHARED_SERVER: JSON.stringify(server) },
    stdio: 'inherit',
    reject: false,
  });
  await server.close();
  process.exitCode ||= exitCode;
}
