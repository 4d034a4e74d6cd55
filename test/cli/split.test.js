import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Command } from 'commander';
import { splitArguments } from '../../src/cli/split.ts';

const start = new Command().option('--server <url>').option('-r, --resume [id]').option('--json');

for (const [line, expected] of [
  ['--model m --server url --yolo', { ours: '--server url', passed: '--model m --yolo' }],
  ['--server=url --model=m', { ours: '--server=url', passed: '--model=m' }],
  ['-r 3f2a --yolo', { ours: '-r 3f2a', passed: '--yolo' }],
  ['--yolo --resume', { ours: '--resume', passed: '--yolo' }],
  ['--resume --yolo', { ours: '--resume', passed: '--yolo' }],
  ['--json -- --server url -- ls', { ours: '--json', afterSeparator: '--server url -- ls' }],
  ['--json status 3f2a --yolo', { command: 'status', ours: 'status --json 3f2a --yolo' }],
  ['--server ls', { ours: '--server ls' }],
  ['--model ls', { passed: '--model ls' }],
  ['--help', { ours: '--help' }],
]) {
  test(`omni-qwen ${line}`, () => {
    const split = splitArguments(line.split(' '), start);
    assert.equal(split.command, expected.command);
    for (const part of ['ours', 'passed', 'afterSeparator'])
      assert.deepEqual(split[part], expected[part]?.split(' ') ?? [], part);
  });
}

test("qwen's words pass unchanged, empty ones too", () => {
  const words = ['-i', ' a "b"\n$c; ', '--system-prompt', ''];
  assert.deepEqual(splitArguments(words, start).passed, words);
});
