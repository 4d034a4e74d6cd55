import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { userConfigFile } from '../../src/config/path.ts';
import { readUserConfig } from '../../src/config/user-config.ts';
import { listFolder } from '../../src/host/folders.ts';
import { Roots } from '../../src/host/roots.ts';
import { writeFile } from '../support/files.js';
import { scratchFolder } from '../support/paths.js';

function given(t) {
  const top = scratchFolder();
  t.after(() => rmSync(top, { recursive: true }));
  for (const name of ['home/private', 'data/a', 'data/b', 'other']) mkdirSync(join(top, name), { recursive: true });
  return { env: { HOME: join(top, 'home') }, at: (name) => join(top, name) };
}

test('a picker that opens at a home folder with no root gets the roots, and nothing else', async (t) => {
  const { env, at } = given(t);
  const roots = await Roots.of([at('data/a'), at('data/b')], env);
  for (const path of ['~', ''])
    assert.deepEqual(
      (await listFolder({ path }, roots)).entries.map((entry) => entry.path),
      roots.folders,
    );
  for (const path of ['~/private', at('other')])
    await assert.rejects(listFolder({ path }, roots), /outside the folders/);
});

test('roots in one line with no brackets are several folders', (t) => {
  const { env } = given(t);
  for (const [written, roots] of [
    ['~/a, ~/b', ['~/a', '~/b']],
    ['/a,/b ~/c', ['/a', '/b', '~/c']],
    ['~/Smith, John/my code', ['~/Smith, John/my code']],
    ['["/a, /b"]', ['/a, /b']],
  ]) {
    writeFile(userConfigFile(env), `host:\n  roots: ${written}\n`);
    assert.deepEqual(readUserConfig(env).host.roots, roots);
  }
});
