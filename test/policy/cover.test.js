import assert from 'node:assert/strict';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { grantFor } from '../../src/core/consent/grants.ts';
import { coverOf, questionOn } from '../../src/policy/cover.ts';
import { scratchFolder } from '../support/paths.js';

const root = scratchFolder();
const workspace = join(root, 'work');
for (const folder of ['work', 'work-other', 'outside/deep']) mkdirSync(join(root, folder), { recursive: true });
symlinkSync(join(root, 'outside/deep'), join(workspace, 'out'));
symlinkSync(join(root, 'outside/missing'), join(workspace, 'dangling'));
mkdirSync(join(workspace, '.git'));
symlinkSync('.git', join(workspace, 'innocent'));
const around = { workspace, env: { HOME: root, XDG_CONFIG_HOME: join(workspace, 'dotfiles') } };
after(() => rmSync(root, { recursive: true }));

const shell = (command, directory) => ({ tool: 'run_shell_command', input: { command, directory } });
const write = (file_path) => ({ tool: 'write_file', input: { file_path } });
const isCovered = (granted, call) =>
  Boolean(grantFor({ grants: [{ covers: coverOf(granted, around) }] }, coverOf(call, around)));

test('a grant for a command covers the same words in the same folder, and nothing else', () => {
  const granted = shell('npm test');
  assert.ok(isCovered(granted, shell('npm test', workspace)));
  const others = [
    shell('npm test; rm x'),
    shell('npm  test'),
    shell('npm test', 'sub'),
    { ...granted, tool: 'monitor' },
  ];
  for (const call of others) assert.equal(isCovered(granted, call), false, JSON.stringify(call));
});

test('a grant for edits covers what lands inside the workspace, with links resolved', () => {
  const granted = write(join(workspace, 'a'));
  assert.ok(isCovered(granted, { tool: 'edit', input: { file_path: join(workspace, 'new/folder/b') } }));
  const escapes = ['-other/a', '/../outside/a', '/out/a', '/out/../a', '/dangling'].map((path) => workspace + path);
  for (const path of [...escapes, 'relative']) assert.equal(isCovered(granted, write(path)), false, path);
});

test("a grant for edits covers nothing of git's, and no settings of qwen's or ours", () => {
  const granted = write(join(workspace, 'a'));
  const barred = [
    '.git/hooks/pre-commit',
    'sub/.GIT/config',
    'innocent/hooks/x',
    '.qwen/settings.json',
    '.mcp.json',
    '.env',
    'dotfiles/omni-qwen/policies.yaml',
  ];
  for (const path of barred) assert.equal(isCovered(granted, write(join(workspace, path))), false, path);
  for (const path of ['.gitignore', '.github/ci.yml', 'src/.environment'])
    assert.ok(isCovered(granted, write(join(workspace, path))), path);
});

test("a worktree in qwen's own folder can have a grant", () => {
  const worktree = join(workspace, '.qwen/worktrees/fix');
  assert.equal(coverOf(write(join(worktree, 'a')), { ...around, workspace: worktree })?.kind, 'edits');
});

test('any file tool is asked about in our own folders, however it spells them', () => {
  symlinkSync(join(root, '.local/state/omni-qwen'), join(workspace, 'state'));
  const paths = [
    '~/.local/state/omni-qwen/server/secret',
    'state/server',
    `${workspace}//dotfiles/./omni-qwen/config.yaml`,
  ];
  for (const path of paths)
    for (const input of [{ file_path: path }, { path }, { file_path: join(workspace, 'a'), notebook_path: path }])
      assert.ok(questionOn({ tool: 'read_file', input }, around), path);
  assert.equal(questionOn(write(join(workspace, 'dotfiles/omni-qwen-notes')), around), undefined);
});

test('a question to the user can have no grant', () => {
  assert.equal(coverOf({ tool: 'ask_user_question', input: {} }, around), undefined);
});
