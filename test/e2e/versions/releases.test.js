import { describe } from 'node:test';
import { CURRENT_VERSION, GOVERNED_QWENS, MAIN_VERSION } from '../../support/qwens.js';
import { testCore } from './core.js';

const WITH_OWN_FILE = ['0.15.10', '0.24.3', CURRENT_VERSION, MAIN_VERSION];

for (const qwen of GOVERNED_QWENS.filter((version) => !WITH_OWN_FILE.includes(version)))
  describe(`qwen ${qwen}`, () => testCore({ qwen }));
