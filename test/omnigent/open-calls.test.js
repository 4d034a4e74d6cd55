import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Ledger } from '../../src/bridge/ledger.ts';
import { OpenCalls } from '../../src/omnigent/mirror/open-calls.ts';
import { scratchBridge } from '../bridge/scratch.js';

const tool = 'run_shell_command';
const named = (call_id) => ({ call_id, tool, input: { command: call_id } });
const call = (id) => ({ type: 'tool_call', ...named(id) });
const cleared = (call_id) => ({ type: 'call_cleared', call_id });
const asked = (id) => ({ type: 'approval_asked', approval_id: id, ...named(id) });
const verdict = (fields) => ({
  type: 'policy_verdict',
  check_id: 'c',
  phase: 'tool_call',
  tool,
  by: 'policy',
  reason: '',
  ...fields,
});
const finished = (call_id) => verdict({ phase: 'tool_result', verdict: 'allow', call_id });
const result = (call_id) => ({ type: 'tool_result', call_id, tool, status: 'ok', output: '' });
const denial = verdict({ verdict: 'deny' });
const ofAgent = { type: 'agent_step', agent_id: 'x', name: 'x', offset: 1, step: call('c') };

for (const [name, clearsAtStart, events, stages] of [
  ['only a cleared call runs', true, [cleared('a')], 'running not_started'],
  ['a call that a later one follows may have failed', true, [cleared('a'), cleared('b')], 'started running'],
  ['a denial that could be of either call marks neither', true, [denial], 'not_started not_started'],
  ['it is pinned on the call that does not start', true, [denial, cleared('a')], 'running refused'],
  [
    "a policy's question is known by its input",
    true,
    [verdict({ verdict: 'ask', input: { command: 'b' } })],
    'not_started waiting',
  ],
  ['with no sign of a start, a question holds up the step', false, [cleared('a'), asked('b')], 'not_started waiting'],
  ['with no sign of a start, a later call is unknown', false, [cleared('a'), cleared('b')], 'started unknown'],
  ['with no sign of a start, the last call runs after the others', false, [finished('a')], 'finished running'],
  [
    "a sub-agent's calls are a step of their own",
    true,
    [cleared('a'), ofAgent, cleared('c')],
    'running not_started running',
  ],
  [
    'a hook that overtakes the last results is not forgotten',
    true,
    [cleared('c'), result('a'), result('b'), call('c')],
    'running',
  ],
  ['the end of the turn closes all', true, [{ type: 'turn_end', outcome: 'interrupted' }], ''],
]) {
  test(`${name}, also for a daemon that starts meanwhile`, (t) => {
    const ledger = new Ledger(scratchBridge(t));
    const following = new OpenCalls(ledger, () => clearsAtStart);
    for (const event of [{ type: 'turn_start' }, call('a'), call('b'), ...events]) ledger.record([event]);
    for (const calls of [following, new OpenCalls(ledger, () => clearsAtStart)])
      assert.equal(
        calls
          .list()
          .map(({ stage }) => stage)
          .join(' '),
        stages,
      );
  });
}
