// Builds, then runs the test files that are named, or all of them, against one shared server.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT } from '../test/support/paths.js';
import { startOwnServer } from '../test/support/servers.js';

await import('./build.js');

const named = process.argv.slice(2);
const all = readdirSync(join(ROOT, 'test'), { recursive: true }).filter((name) => name.endsWith('.test.js'));
const files = named.length > 0 ? named : all.sort().map((name) => join('test', name));

const server = await startOwnServer();
const flags = ['--import=tsx', '--test', '--test-concurrency=2', '--test-reporter=spec'];
const { exitCode } = await execa(process.execPath, [...flags, ...files], {
  cwd: ROOT,
  env: { TEST_SHARED_SERVER: JSON.stringify(server) },
  stdio: 'inherit',
  reject: false,
});
await server.close();
process.exitCode = exitCode ?? 1;
