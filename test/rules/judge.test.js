import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { spellingsOf } from '../../src/base/paths.ts';
import { judge } from '../../src/built-in/rules/judge.ts';
import { warningsOf } from '../../src/built-in/rules/warnings.ts';
import { writeFile } from '../support/files.js';
import { ROOT, scratchFolder } from '../support/paths.js';
import { load, verdictOn } from './given.js';

const only = (...allowed) =>
  load([
    ...allowed.map((rule) => ({ ...(rule.pattern ? rule : { pattern: rule }), action: 'allow' })),
    { action: 'deny' },
  ]);
function assertVerdicts(rules, expected, calls, tool) {
  for (const call of calls) assert.equal(verdictOn(rules, call, tool), expected, JSON.stringify(call));
}

test('a command is allowed only if all that it does is', () => {
  for (const pattern of ['npm test', '^npm test', '.*npm test.*']) {
    const rules = only(pattern);
    assertVerdicts(rules, 'allow', ['npm test', 'npm test -- "a; b" 2>&1 >/dev/null', '(npm test && npm test) # x']);
    assertVerdicts(rules, 'deny', [
      { command: 'rm -rf v2', description: 'Clean up before npm test' },
      ...[';', '&&', '||', '|', '|&', '&', '\n'].map((operator) => `npm test ${operator} rm -rf v2`),
      ...[
        '$(rm x)',
        '"$(rm x)"',
        '`rm x`',
        '<(rm x)',
        '${a:-$(rm x)}',
        '$((a))',
        '`npm test \\`rm x\\``',
        '{a,$(rm x)}',
      ].map((word) => `npm test ${word}`),
      ...['> .bashrc', '>& file', '< .env', '<<E\n$(rm x)\nE', '"unclosed', '$(', '; fi'].map(
        (rest) => `npm test ${rest}`,
      ),
      'rm -rf v2 # npm test',
      'rm -rf $(npm test)',
      'rm -rf "a`npm test`"',
      'A="npm test" rm x',
      'if npm test; then rm x; fi',
      'npm() { rm x; }; npm test',
      'sudo bash -lc "npm test; rm x"',
      'eval "npm test;" rm x',
      `npm test ${'$('.repeat(5000)}rm x${')'.repeat(5000)}`,
      '',
    ]);
  }
});

test('several rules allow a command between them, and one may spell out a whole command', () => {
  const rules = only('^npm test$', '^git status$', '^cd \\S+ && make > \\w+$');
  assertVerdicts(rules, 'allow', ['git status && npm test', 'cd web && make > log']);
  assertVerdicts(rules, 'deny', ['cd web;reboot && make > log', 'cd `reboot` && make > log', 'git status; npm']);
});

test('an anchored objection sees each part', () => {
  const rules = load([{ pattern: '^rm ', action: 'deny' }]);
  assertVerdicts(rules, 'deny', ['cd a && rm x', 'A=1 rm x', 'echo $(rm x)', "sh -c 'rm x'", 'rm "unclosed']);
  assertVerdicts(rules, 'allow', ['echo "a; rm x"', 'git rm x']);
});

test('an allow rule sees what a call touches, and not its prose', () => {
  const rules = only('^/app/docs/');
  assertVerdicts(rules, 'allow', [{ file_path: '/app/docs/a.md', content: 'x' }], 'Write');
  assertVerdicts(
    rules,
    'deny',
    [{ file_path: '/a', content: '/app/docs/' }, { file_path: '/app/docs/../.env' }],
    'Write',
  );
  assertVerdicts(rules, 'deny', [{ pattern: '/app/docs/', path: '/etc' }], 'Grep');
  assertVerdicts(rules, 'allow', [{ target: '/app/docs/a', mode: 'w' }], 'mcp__files__write');
  assertVerdicts(rules, 'deny', [{ target: '/a', description: '/app/docs/' }], 'mcp__files__write');
});

test('a rule can name its argument', () => {
  const rules = load([
    { argument: 'directory', pattern: '^/etc', action: 'deny' },
    { argument: 'is_background', pattern: true, action: 'ask' },
    { argument: 'timeout', action: 'ask' },
  ]);
  assertVerdicts(rules, 'deny', [{ command: 'ls', directory: '/etc' }]);
  assertVerdicts(rules, 'ask', [{ is_background: true }, { timeout: 5 }]);
  assertVerdicts(rules, 'allow', [{ command: '/etc/true', is_background: false }]);
  const mail = only({ argument: 'to', pattern: '@us$' });
  assertVerdicts(mail, 'allow', [{ to: ['a@us', 'b@us'] }], 'mcp__mail__send');
  assertVerdicts(mail, 'deny', [{ to: ['a@us', 'b@them'] }, { cc: 'a@us' }], 'mcp__mail__send');
});

test('a pattern that looks like a number stays as it was typed', () => {
  const rules = load('- pattern: 0777\n  action: deny\n');
  assert.deepEqual([verdictOn(rules, 'chmod 0777 a'), verdictOn(rules, 'echo 777')], ['deny', 'allow']);
});

test('a denial always has a reason', () => {
  for (const reason of ['', ' ', null]) {
    const rules = load([{ on: 'prompt', pattern: 'x', action: 'deny', reason }]);
    assert.match(judge(rules, { on: 'prompt', tool: '', input: {}, text: 'x' }).reason, /^Rule 1 of /);
  }
});

test("the manual's example does what it says", () => {
  const rules = load(/```yaml\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/built-in-server.md'), 'utf8'))[1]);
  assert.deepEqual(warningsOf(rules), []);
  assertVerdicts(rules, 'allow', ['git push --dry-run', 'node -p process.env.PORT', 'cat .envrc']);
  assertVerdicts(rules, 'ask', ['git push', 'git push --dry-run && rm -rf build']);
  assertVerdicts(rules, 'deny', ['cat .env', 'cat ./web/.env.local', 'cat ".env"']);
  assertVerdicts(rules, 'allow', [{ file_path: '/app/a.js', content: 'process.env.PORT // see .env' }], 'Write');
  assertVerdicts(rules, 'deny', [{ file_path: '/app/.env' }, { file_path: '.env.local' }], 'Read');
});

test('a rule holds for a file, however its path is spelled', (t) => {
  const workspace = scratchFolder();
  t.after(() => rmSync(workspace, { recursive: true }));
  const key = writeFile(join(workspace, 'private/key.txt'), '');
  mkdirSync(join(workspace, 'public'));
  symlinkSync(key, join(workspace, 'public/link'));
  symlinkSync('../private/key.new', join(workspace, 'public/dangling'));
  const rules = load([
    { pattern: '/public/', action: 'allow' },
    { argument: 'file_path', pattern: '/private/key', action: 'deny' },
  ]);
  const actionOn = (file_path) => {
    const spellings = spellingsOf({ file_path }, { workspace, env: { HOME: workspace } });
    return judge(rules, { on: 'call', tool: 'Read', input: { file_path }, spellings }).action;
  };
  const inside = [
    'private//key.txt',
    'private/./key.txt',
    'public/../private/key.txt',
    'public/link',
    'public/dangling',
  ];
  for (const path of [...inside, ...inside.map((one) => `${workspace}/${one}`), '~/private//key.txt'])
    assert.equal(actionOn(path), 'deny', path);
  assert.equal(actionOn(`${workspace}/public/other`), 'allow');
});

test("a rule against a repository's file holds for its copy in a worktree, unless an earlier one allows that", () => {
  const rules = load([
    { pattern: '^/shop/\\.qwen/worktrees/open/', action: 'allow' },
    { argument: 'file_path', pattern: '^/shop/\\.env$', action: 'deny' },
    { pattern: '/shop/migrations/', action: 'ask' },
  ]);
  const inWorktrees = (path, names) => names.map((name) => ({ file_path: `/shop/.qwen/worktrees/${name}/${path}` }));
  const names = ['fix', 'fix-2.1', 'fix/.qwen/worktrees/agent-1'];
  assertVerdicts(rules, 'deny', inWorktrees('.env', names), 'Read');
  assertVerdicts(rules, 'ask', inWorktrees('migrations/1.sql', names), 'Write');
  assertVerdicts(rules, 'ask', ['rm /shop/.qwen/worktrees/fix/migrations/1.sql']);
  assertVerdicts(rules, 'allow', [...inWorktrees('.env', ['open']), ...inWorktrees('a.js', names)], 'Read');
});

test('a file that qwen has read by itself is withheld by a question on its path, and not by one on every read', () => {
  const rules = load([
    { tool: 'Read', pattern: 'key', action: 'ask' },
    { tool: 'Read', action: 'ask' },
  ]);
  const actionOn = (file_path) =>
    judge(rules, { on: 'call', tool: 'Read', input: { file_path }, isUnattended: true }).action;
  assert.deepEqual(['/key', '/notes'].map(actionOn), ['deny', 'allow']);
});

test('an accent fits whether the rule or the call has it as one character or as two', () => {
  const forms = ['NFC', 'NFD'].map((form) => 'löschen'.normalize(form));
  for (const pattern of forms) assertVerdicts(load([{ pattern, action: 'deny' }]), 'deny', forms);
});
