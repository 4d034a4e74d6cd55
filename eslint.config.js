import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Which folders of src/ each folder may import. docs/architecture.md gives the reasons. */
const MAY_IMPORT = {
  base: [],
  session: [],
  wire: [],
  bridge: ['base', 'session'],
  tmux: ['base'],
  qwen: ['base', 'session', 'bridge', 'tmux'],
  omnigent: ['base', 'session', 'bridge', 'wire'],
  panels: ['base', 'wire', 'tmux'],
  daemon: ['base', 'session', 'wire', 'bridge', 'tmux', 'qwen', 'omnigent', 'panels'],
  server: ['base', 'wire'],
};
const PURE = ['session', 'wire'];

const importRules = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const barred = [...Object.keys(MAY_IMPORT), 'cli'].filter((other) => other !== folder && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${barred.join('|')})/`,
      message: `src/${folder} may import: ${allowed.join(', ') || 'no other folder'}.`,
    },
    ...(PURE.includes(folder) ? [{ regex: '^node:', message: `src/${folder} does no I/O.` }] : []),
  ];
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

export default ts.config(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { 'max-lines': ['error', 250] },
  },
  { files: ['src/server/page/**', 'test/e2e/browser/**'], languageOptions: { globals: globals.browser } },
  ...importRules,
);
