import assert from 'node:assert/strict';
import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { tableIn, versionsTable } from '../../scripts/versions-table.js';
import { holdsPolicy, Proof } from '../../src/qwen/dialects/abilities.ts';
import { amend } from '../../src/qwen/dialects/amend.ts';
import { knownProof, takesSpeedups } from '../../src/qwen/dialects/known.ts';
import { readGateRequest } from '../../src/qwen/hooks/deciding.ts';
import { compatibilityOf } from '../../src/qwen/launch/compatibility.ts';
import { buildAt } from '../../src/qwen/probe/builds.ts';
import { hookPayloads } from '../captures/index.js';
import { START, stateAfter } from '../core/given.js';
import { readFile, writeFile } from '../support/files.js';
import { ROOT, scratchFolder } from '../support/paths.js';
import { GOVERNED_QWENS, TESTED_QWENS } from '../support/qwens.js';
import { CURRENT, MAIN } from './dialects.js';

const KNOWN = JSON.parse(readFile(join(ROOT, 'src/qwen/dialects/known.json')));

test('each tested build ships with a whole result, and the manual has the table of them', () => {
  const versions = (builds) => builds.map(({ version }) => version);
  assert.deepEqual(versions(KNOWN), TESTED_QWENS);
  assert.deepEqual(versions(KNOWN.filter((build) => holdsPolicy(Proof.parse(build)))), GOVERNED_QWENS);
  assert.deepEqual(tableIn(readFile(join(ROOT, 'docs/versions.md'))), versionsTable(KNOWN));
});

test('the qwen of the tests is known by its files', () => {
  const { digest } = buildAt(dirname(realpathSync(join(ROOT, 'node_modules/.bin/qwen'))), process.execPath);
  assert.deepEqual(knownProof(digest).dialect, CURRENT);
  assert.deepEqual([takesSpeedups(digest), takesSpeedups('another')], [true, false]);
});

test('an idle hook ends no turn whose calls may still be in their hooks', () => {
  const [open, idle] = [[START, { type: 'tool_call', call_id: 'call', tool: 'edit', input: {} }], { kind: 'idle' }];
  const result = { type: 'tool_result', call_id: 'call', tool: 'edit', status: 'cancelled', output: '' };
  assert.equal(amend(idle, MAIN, stateAfter(...open)), undefined);
  assert.equal(amend(idle, MAIN, stateAfter(...open, result)), idle);
  assert.equal(amend(idle, CURRENT, stateAfter(...open)), idle);
});

for (const [event, fields] of Object.entries({
  PreToolUse: ['tool_name', 'tool_input'],
  PermissionRequest: ['tool_name', 'tool_input'],
  PostToolUse: ['tool_name', 'tool_input', 'tool_response'],
  UserPromptSubmit: ['prompt'],
})) {
  test(`a payload of ${event} that lacks what a policy judges cannot be read`, () => {
    const payload = hookPayloads().find(({ hook_event_name }) => hook_event_name === event);
    const read = (changes) => readGateRequest(JSON.stringify({ ...payload, ...changes }), stateAfter(START), 0);
    assert.ok(read({ new_field: true }));
    for (const field of fields) assert.equal(read({ [field]: undefined, renamed: payload[field] }), undefined, field);
  });
}

test('a result is read in each shape that qwen gives it, and in no other', () => {
  const payload = hookPayloads().find(({ hook_event_name }) => hook_event_name === 'PostToolUse');
  const resultOf = (tool_response) =>
    readGateRequest(JSON.stringify({ ...payload, tool_response }), stateAfter(), 0)?.result;
  const shapes = ['ab', { text: 'ab' }, ['a', { inlineData: {} }, { text: 'b' }]];
  assert.deepEqual(
    shapes.map((llmContent) => resultOf({ llmContent })),
    ['ab', 'ab', 'a\nb'],
  );
  assert.equal(resultOf({ content: 'ab' }), undefined);
});

test('a qwen that clashing hooks put in basic mode takes no message in mid-turn', (t) => {
  const HOME = scratchFolder();
  t.after(() => rmSync(HOME, { recursive: true }));
  const build = KNOWN.find(({ version }) => version === '0.24.0');
  const run = () => compatibilityOf(build, build, { workspace: join(HOME, 'work'), env: { HOME } });
  assert.deepEqual([run().basic, run().dialect.joinsTurn], [undefined, true]);
  for (const folder of ['.', 'work']) writeFile(join(HOME, folder, '.qwen/settings.json'), { hooks: {} });
  assert.match(run().basic, /drops omni-qwen's hooks/);
  assert.equal(run().dialect.joinsTurn, false);
});
