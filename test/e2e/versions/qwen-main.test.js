import { MAIN_VERSION } from '../../support/qwens.js';
import { testCore } from './core.js';

testCore({ qwen: MAIN_VERSION });
