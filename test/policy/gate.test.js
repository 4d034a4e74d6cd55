import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readJournal } from '../../src/bridge/journal.ts';
import { Ledger } from '../../src/bridge/ledger.ts';
import { Gate } from '../../src/policy/gate.ts';
import { scratchBridge } from '../bridge/scratch.js';

const SUBJECT = { phase: 'tool_call', tool: 'edit', input: {} };
const untilAborted = (signal) => new Promise((_, reject) => signal.addEventListener('abort', reject));

/** A gate whose server answers each evaluation with `evaluate`, and shows no card. */
function gateWith(t, evaluate) {
  const ledger = new Ledger(scratchBridge(t));
  const remote = {
    call: (_route, _schema, { signal }) => evaluate(signal),
    client: { request: async () => undefined },
  };
  const problems = [];
  const settings = {
    mode: 'enforce',
    surroundings: () => ({ workspace: '/', env: {} }),
    dialect: { firstHook: 'consent' },
    mayHookAsk: () => true,
    limits: { verdict: 1, hold: 2 },
  };
  const gate = new Gate({ ledger, remote, ...settings, problem: (error) => problems.push(error.message) });
  const decide = () => gate.decide({ moment: 'run', subject: SUBJECT, caller: 'main', startedAt: Date.now() });
  return { ledger, problems, decide };
}

test("the server's verdict is in the journal when the hook gets it", async (t) => {
  const { ledger, decide } = gateWith(t, async () => ({ result: 'POLICY_ACTION_DENY', reason: 'Not here.' }));
  assert.deepEqual(await decide(), { action: 'deny', reason: 'Denied by policy: Not here.' });
  const [event] = [...readJournal(ledger.bridge.journal)].flatMap(({ events }) => events);
  assert.deepEqual([event.verdict, event.reason], ['deny', 'Not here.']);
});

test('a server that never answers is given up, and its request dropped', async (t) => {
  let request;
  const { decide } = gateWith(t, (signal) => untilAborted((request = signal)));
  assert.match((await decide()).reason, /no verdict in time/);
  assert.ok(request.aborted);
});

test('a journal that cannot be written does not leave a hook waiting', async (t) => {
  const { ledger, problems, decide } = gateWith(t, async () => ({ result: 'POLICY_ACTION_DENY' }));
  t.mock.method(ledger, 'record', () => assert.fail('The disk is full.'));
  assert.equal((await decide()).action, 'deny');
  assert.deepEqual(problems, ['The disk is full.']);
});
