import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needsFreshProcess } from '../../../src/qwen/inside/boot-settings.ts';
import { writeFile } from '../../support/files.js';
import { scratchFolder } from '../../support/paths.js';

const CASES = [
  ['code/app/.env', 'NODE_EXTRA_CA_CERTS=/ca.pem', true],
  ['code/.qwen/.env', '\uFEFFexport TZ = UTC\r\n', true],
  ['home/.qwen/.env', 'OPENAI_API_KEY=key\nNO_COLOR: 1', true],
  ['home/.env', 'SSL_CERT_FILE=/ca.pem', true],
  ['home/.qwen/settings.json', '{"env":{"UV_THREADPOOL_SIZE":"8"}}', true],
  ['code/app/.qwen/settings.json', '{ "advanced": { "autoConfigureMemory": true } }', true],
  ['code/app/.env', 'NODE_ENV=test\nDATABASE_URL=postgres://db\nMY_TZ=UTC', false],
  ['home/.qwen/settings.json', '{"env":{"QWEN_CUSTOM_API_KEY_OPENAI":"key","DASHSCOPE_API_KEY":"key"}}', false],
  ['code/app/.env', 'LANG=de_DE.UTF-8', false],
];

for (const [file, text, isNeeded] of CASES) {
  test(`${JSON.stringify(text)} in ${file} ${isNeeded ? 'needs' : 'does not need'} a new process`, (t) => {
    const root = scratchFolder();
    t.after(() => rmSync(root, { recursive: true }));
    writeFile(join(root, file), text);
    assert.equal(needsFreshProcess(join(root, 'code/app'), { HOME: join(root, 'home'), LANG: 'C.UTF-8' }), isNeeded);
  });
}
