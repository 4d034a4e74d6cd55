import { dialectOf } from '../../src/qwen/dialects/known.ts';
import { CURRENT_VERSION, MAIN_VERSION } from '../support/qwens.js';

export const CURRENT = dialectOf({ version: CURRENT_VERSION });
export const MAIN = dialectOf({ version: MAIN_VERSION });
