// Runs: more on built-in.
import { testCore } from './core.js';

testCore({ qwen: '0.24.3' });
