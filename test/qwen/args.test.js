import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkQwenArgs, storableArgs, strayWord } from '../../src/qwen/args.ts';

test('options that would break the bridge are refused by name, in every spelling', () => {
  for (const line of [
    '--json-file x',
    '--jsonFile=x',
    '--input-file=x',
    '--acp',
    '-p hi',
    '-yp hi',
    '-o json',
    '--bare',
    '--safe-mode=true',
    '-s',
    '--worktree',
    '--session-id x',
    '-r',
    '--no-chat-recording',
    '--chat-recording false',
  ]) {
    const message = new RegExp(`^${line.split(/[ =]/)[0]} cannot`);
    assert.throws(() => checkQwenArgs(['--model', 'm', ...line.split(' ')]), { code: 'usage', message }, line);
  }
});

test('other options, options that are turned off and values that look like options pass', () => {
  for (const args of [
    ['-yd', '--nonesuch'],
    ['--sandbox=false'],
    ['--bare', 'false'],
    ['--no-sandbox'],
    ['--chat-recording'],
    ['-i', '--bare is what?'],
    ['--system-prompt=-p'],
  ])
    assert.doesNotThrow(() => checkQwenArgs(args), args.join(' '));
});

test('a word that no option takes is stray', () => {
  for (const [line, word] of [['--yolo ls', 'ls'], ['-yd hi', 'hi'], ['--yolo false'], ['--model m'], ['-yi hi']]) {
    assert.equal(strayWord(line.split(' ')), word, line);
  }
});

test('neither a secret nor the first prompt is stored', () => {
  for (const [args, withheld] of [
    [['-i', 'first prompt'], []],
    [['--openai-api-key', 'sk-1'], ['--openai-api-key']],
    [['--openaiApiKey=sk-1'], ['--openai-api-key']],
    [['--proxy', 'http://me:pw@proxy.example'], ['--proxy']],
    [['--mcp-config', '{"mcpServers":{"a":{"env":{"K":"v"}}}}'], ['--mcp-config']],
  ]) {
    assert.deepEqual(storableArgs(['--model', 'm', ...args, '--yolo']), { kept: ['--model', 'm', '--yolo'], withheld });
  }
});
