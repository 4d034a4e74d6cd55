import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { describeCall } from '../../src/qwen/describe.ts';
import { scratchBridge } from '../bridge/scratch.js';

test('a command is shown whole, with its folder', () => {
  const { summary, detail } = describeCall('run_shell_command', { command: 'a &&\nb', directory: 'sub' }, '/');
  assert.match(summary, /in sub$/);
  assert.equal(detail, 'a &&\nb');
});

test('a write or an edit is shown as a diff against the file as it is', (t) => {
  const { dir } = scratchBridge(t);
  writeFileSync(join(dir, 'a.txt'), 'x\nkept\nx\n');
  for (const [tool, input, expected] of [
    ['write_file', { content: 'x\nkept\ny\n' }, [' x', ' kept', '-x', '+y']],
    ['write_file', { file_path: 'new.txt', content: 'y\n' }, ['+y']],
    ['edit', { old_string: 'x', new_string: '$&$&' }, ['-x', '+$&$&', ' kept', ' x']],
    ['edit', { old_string: 'x', new_string: 'y', replace_all: true }, ['-x', '+y', ' kept', '-x', '+y']],
    ['edit', { old_string: 'absent\n', new_string: 'y\n' }, ['-absent', '+y']],
    ['edit', { file_path: 'new.txt', old_string: '', new_string: 'y\n' }, ['+y']],
  ]) {
    const { summary, detail } = describeCall(tool, { file_path: 'a.txt', ...input }, dir);
    assert.ok(summary.includes(input.file_path ?? 'a.txt'));
    assert.deepEqual(detail.split('@@\n')[1].trimEnd().split('\n'), expected);
  }
});

test('another tool, or an input of an unexpected shape, is shown as JSON', () => {
  for (const tool of ['mcp__db__query', 'run_shell_command', 'edit']) {
    const { summary, detail } = describeCall(tool, { command: 7 }, '/');
    assert.ok(summary.includes(tool));
    assert.deepEqual(JSON.parse(detail), { command: 7 });
  }
});
