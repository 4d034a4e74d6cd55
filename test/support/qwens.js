export const CURRENT_VERSION = '0.24.4';
export const MAIN_VERSION = '0.29.4-test.main.20261205.bd629f0d';

/** Whether this run has qwen's main branch in the place of the qwen in node_modules. */
export const IS_MAIN = process.env.TEST_QWEN?.includes(MAIN_VERSION) ?? false;

/** The builds that run governed in `npm run test:versions`, oldest first. */
export const GOVERNED_QWENS = [
  ...['0.15.10', '0.20.1', '0.21.2', '0.21.10', '0.23.0', '0.23.1', '0.23.3', '0.23.4', '0.24.0', '0.24.2', '0.24.3'],
  CURRENT_VERSION,
  MAIN_VERSION,
];

/** `npm run versions` ships the probe's result for each of these. */
export const TESTED_QWENS = ['0.12.0', ...GOVERNED_QWENS];
