// Probes each qwen that the tests cover, and writes the results that ship and their table in docs/versions.md.
// Usage: node --import=tsx scripts/versions.js
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import './setup.js';

const { execa } = await import('execa');
const { qwenCommand } = await import('../test/support/install.js');
const { OMNI_QWEN, ROOT, scratchFolder } = await import('../test/support/paths.js');
const { TESTED_QWENS } = await import('../test/support/qwens.js');
const { versionsTable, withTable } = await import('./versions-table.js');

async function probe(version) {
  const HOME = scratchFolder();
  const env = { PATH: process.env.PATH, HOME, OMNIGENT_QWEN_PATH: await qwenCommand(version) };
  const options = { cwd: HOME, env, extendEnv: false, reject: false };
  const report = JSON.parse(
    (await execa(process.execPath, [OMNI_QWEN, 'doctor', '--probe', '--json'], options)).stdout,
  );
  rmSync(HOME, { recursive: true });
  const faults = Object.fromEntries(
    report.abilities.filter(({ fault }) => fault).map(({ name, fault }) => [name, fault]),
  );
  console.log(`${version}: ${report.seconds} s. It lacks: ${Object.keys(faults).join(', ') || 'nothing'}.`);
  return { version, digest: report.build, dialect: report.dialect, faults };
}

const builds = [];
for (const version of TESTED_QWENS) builds.push(await probe(version));

const [known, doc] = ['src/qwen/dialects/known.json', 'docs/versions.md'].map((path) => join(ROOT, path));
writeFileSync(known, JSON.stringify(builds, null, 2));
writeFileSync(doc, withTable(readFileSync(doc, 'utf8'), versionsTable(builds)));
await execa('prettier', ['--write', known, doc], { preferLocal: true, cwd: ROOT });
