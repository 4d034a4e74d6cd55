// Usage: node scripts/test.js [--more] [FILE...]
// By default: the unit tests, and the end-to-end tests against the built-in server.
// With --more: the end-to-end and the long tests against the real Omnigent, then the browser and install tests.
// Named files run against the server in TEST_SERVER (built-in or omnigent).
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import './setup.js';

const { execa } = await import('execa');
const { ROOT } = await import('../test/support/paths.js');
const { SERVER_KIND, SERVERS } = await import('../test/support/servers.js');

const all = readdirSync(join(ROOT, 'test'), { recursive: true }).filter((name) => name.endsWith('.test.js'));
const under = (...folders) => all.filter((name) => folders.includes(dirname(name))).map((name) => join('test', name));
const units = all.filter((name) => !name.startsWith('e2e/')).map((name) => join('test', name));

/** The long files run one at a time: several sessions each, side by side, stall Omnigent on two cores. */
function plan(words) {
  if (words.length === 0) return [['built-in', 2, [...under('e2e', 'e2e/built-in'), ...units]]];
  if (words[0] !== '--more') return [[SERVER_KIND, 1, words]];
  return [
    ['omnigent', 2, under('e2e')],
    ['omnigent', 1, under('e2e/omnigent', 'e2e/long')],
    ['built-in', 1, under('e2e/browser', 'e2e/install')],
  ];
}

for (const [kind, atOnce, files] of plan(process.argv.slice(2))) {
  console.log(`Running ${files.length} test files against the ${kind} server.`);
  const server = await SERVERS[kind]();
  const flags = ['--import=tsx', '--test', `--test-concurrency=${atOnce}`, '--test-reporter=spec'];
  const { exitCode = 1 } = await execa(process.execPath, [...flags, ...files], {
    cwd: ROOT,
    env: { TEST_SHARED_SERVER: JSON.stringify(server) },
    stdio: 'inherit',
    reject: false,
  });
  await server.close();
  process.exitCode ||= exitCode;
}
