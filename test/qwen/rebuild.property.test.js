import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { NO_RESULT, recordsOf } from '../../src/qwen/history/rebuild.ts';

const id = fc.constantFrom('a', 'b', '', 'odd id', 'x'.repeat(80));
const entry = fc.oneof(
  fc.record({ kind: fc.constantFrom('user', 'assistant'), text: fc.string({ minLength: 1 }) }),
  fc.record({ kind: fc.constant('call'), id, tool: fc.string(), input: fc.constant({}) }),
  fc.record({ kind: fc.constant('result'), id, output: fc.string() }),
);
const partsOf = (records, key) => records.flatMap(({ message }) => message.parts.flatMap((part) => part[key] ?? []));

test('any history becomes one that a model API takes, with all its words and calls', () => {
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 30 }), (entries) => {
      const records = recordsOf(entries);
      const open = [];
      for (const record of records) {
        if (record.type === 'tool_result') assert.equal(partsOf([record], 'functionResponse')[0].id, open.shift());
        else assert.deepEqual(open, []);
        open.push(...partsOf([record], 'functionCall').map((call) => call.id));
      }
      assert.deepEqual(open, []);
      const calls = partsOf(records, 'functionCall');
      for (const call of calls) assert.match(`${call.id} ${call.name}`, /^[\w-]{1,40} [\w-]{1,64}$/);
      assert.equal(new Set(calls.map((call) => call.id)).size, entries.filter(({ kind }) => kind === 'call').length);
      assert.deepEqual(
        partsOf(records, 'text'),
        entries.flatMap(({ text }) => text ?? []),
      );
    }),
  );
});

test('a result goes to the latest call with its id, however late it comes', () => {
  const call = { kind: 'call', id: 'a', tool: 't', input: {} };
  const records = recordsOf([
    call,
    { ...call },
    { kind: 'user', text: 'meanwhile' },
    { kind: 'result', id: 'a', output: 'out' },
  ]);
  const responses = partsOf(records, 'functionResponse').map(({ response }) => response);
  assert.deepEqual(responses, [{ error: NO_RESULT }, { output: 'out' }]);
});

test('a call with a result is marked as one that succeeded, which is how qwen draws it', () => {
  const call = (id) => ({ kind: 'call', id, tool: 'edit', input: {} });
  const records = recordsOf([call('a'), call('b'), { kind: 'result', id: 'a', output: 'ok' }]);
  assert.deepEqual(
    records.flatMap(({ toolCallResult }) => toolCallResult ?? []),
    [
      { callId: 'a', status: 'success' },
      { callId: 'b', status: 'error' },
    ],
  );
});
