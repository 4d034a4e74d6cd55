/** The set-ups that the core tests run on. docs/versions.md has a column for each. */
export const SETUPS = [
  { qwen: '0.24.4' },
  { qwen: '0.21.2' },
  { qwen: '0.15.10' },
  { qwen: '0.24.4', omnigent: '0.14.0' },
];

/** For each set-up, the core tests that it cannot pass, and why. They are skipped there. */
export const LACKS = {
  'qwen 0.15.10': {
    'Size of the context window': 'It does not tell the size.',
    'Policy ASK, answered at the terminal': 'Its hooks cannot raise a question.',
  },
};
