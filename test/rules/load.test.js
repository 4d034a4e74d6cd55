import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { judge } from '../../src/built-in/rules/judge.ts';
import { loadRules } from '../../src/built-in/rules/load.ts';
import { scratchFolder } from '../support/paths.js';
import { load } from './given.js';

const CLEAN = `# my rules
- tool: run_shell_command
  pattern: ^git status$
  action: allow
- tool: Bash
  pattern: rm -rf|777
  action: deny
  reason: Too risky.
- tool: mcp__*
  action: ask
- on: prompt
  pattern: password
  action: deny
`;
const CASES = [
  ['call', 'Bash', { command: 'git status' }, 'allow'],
  ['call', 'Bash', { command: 'cd /\nrm -rf x' }, 'deny'],
  ['call', 'Bash', { command: 'git status\nrm -rf x' }, 'deny'],
  ['call', 'Write', { content: 'rm -rf' }, undefined],
  ['call', 'mcp__mail__send', {}, 'ask'],
  ['call', 'Bash', { command: 'echo password' }, undefined],
  ['prompt', '', { text: 'my password' }, 'deny'],
];

const FORMS = {
  clean: CLEAN,
  'CRLF and a BOM': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
  'CR alone': CLEAN.replaceAll('\n', '\r'),
  'other capitals': CLEAN.replaceAll('deny', 'DENY').replace('Bash', 'bash'),
  'blank lines and no last new line': `---\n\n${CLEAN.replaceAll('\n-', '\n\n-').trimEnd()}`,
};
for (const [form, text] of Object.entries(FORMS)) {
  test(`the first rule that fits decides: ${form}`, () => {
    const rules = load(text);
    for (const [on, tool, input, action] of CASES)
      assert.equal(judge(rules, { on, tool, input, text: input.text }).rule?.action, action, JSON.stringify(input));
  });
}

test('no file, or one of comments, has no rules', () => {
  assert.deepEqual([loadRules(`${import.meta.dirname}/none.yaml`), load('# later\n')], [[], []]);
});

const BROKEN = {
  'a mistyped key': ['- action: deny\n- tool: Bash\n  patern: rm\n  action: deny\n', /:3: .*patern/],
  'a mistyped action': ['- tool: Bash\n  action: block\n', /:2: action: .*allow/],
  'no action': ['- action: ask\n- tool: Bash\n', /:2: action/],
  'a bad pattern': ['- action: ask\n  pattern: "(rm"\n', /:2: pattern: /],
  'a bare star': ['- action: ask\n  tool: *\n', /:2: /],
  'an unquoted glob': ['- action: ask\n  tool: *mail\n', /:2: .*quotes/],
  'two tools in one name': ['- action: ask\n  tool: Bash, Write\n', /:2: tool: .*one tool/],
  'two tools with a space': ['- action: ask\n  tool: Bash Write\n', /:2: tool: .*one tool/],
  'an escape in double quotes': ['- action: ask\n  pattern: "a\\.b"\n', /:2: .*single quotes/],
  'a tab': ['- action: ask\n\ttool: Bash\n', /:2: .*a tab/],
  'a no-break space after a key': ['- tool:\u00a0Bash\n  action: ask\n', /:1: .*no-break space/],
  'no list': ['tool: Bash\naction: deny\n', /:1: Expected a list/],
};
for (const [fault, [text, message]] of Object.entries(BROKEN)) {
  test(`${fault} is an error with its line`, () => assert.throws(() => load(text), { code: 'bad_file', message }));
}

test('a file in another encoding is an error that names it and the line', (t) => {
  const path = join(scratchFolder(), 'policies.yaml');
  t.after(() => rmSync(dirname(path), { recursive: true }));
  writeFileSync(path, "- action: deny\n  pattern: 'löschen'\n", 'latin1');
  assert.throws(() => loadRules(path), /policies\.yaml:2: .*Latin-1.*save the file as UTF-8/);
});
