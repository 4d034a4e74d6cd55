import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Ledger } from '../../src/bridge/ledger.ts';
import { NO_TOKENS } from '../../src/core/values.ts';
import { Tripwire } from '../../src/policy/tripwire.ts';
import { scratchBridge } from '../bridge/scratch.js';
import { gate, until } from '../support/wait.js';

const LAUNCH = { type: 'launch', runner_id: 'runner', chat_id: 'chat', usage: NO_TOKENS };
const CLEARED = { type: 'call_cleared', call_id: 'call' };
const ASKED = { type: 'call_asked', call_id: 'call' };
const settled = (allowed, by = 'terminal') => ({
  type: 'approval_settled',
  approval_id: 'a',
  call_id: 'call',
  tool: 'edit',
  input: {},
  allowed,
  by,
});
const REFUSED = { type: 'tool_result', call_id: 'call', tool: 'edit', output: '', status: 'error' };
const RAN = { ...REFUSED, ran: true };

/** How often the wire trips at `events`, in a daemon that starts after `earlier`. */
async function trips(t, earlier, events, at = 2000) {
  const ledger = new Ledger(scratchBridge(t));
  ledger.record(earlier, { at: 1000 });
  const reasons = [];
  const [ranAt, caughtUp] = [events.findLastIndex((event) => event === RAN) + 1 || events.length, gate()];
  // What follows the last result is on qwen's stream, which is read later.
  const catchUp = async () => (ledger.record(events.slice(ranAt), { at }), caughtUp.open());
  new Tripwire(ledger, (reason) => reasons.push(reason), catchUp);
  for (const event of events.slice(0, ranAt)) ledger.record([event], { at });
  if (ranAt < events.length) await caughtUp;
  await setImmediate();
  return reasons.length;
}

for (const [name, earlier, events, expected, at] of [
  ['a call that ran unallowed', [LAUNCH], [RAN], 1],
  ['a call that was allowed', [LAUNCH], [CLEARED, RAN], 0],
  ['a call that never started', [LAUNCH], [REFUSED], 0],
  ['a call that an earlier daemon allowed', [LAUNCH, CLEARED], [RAN], 0],
  ['a call that an earlier launch allowed', [LAUNCH, CLEARED, LAUNCH], [RAN], 1],
  ['a repeated id, allowed each time', [LAUNCH, CLEARED], [CLEARED, RAN, RAN], 0],
  ['a repeated id, allowed once', [LAUNCH], [CLEARED, RAN, RAN], 1],
  ['a call that a person allowed', [LAUNCH], [ASKED, settled(true), RAN], 0],
  ['a call that a person declined', [LAUNCH], [ASKED, settled(false), RAN], 1],
  ['a yes to a call that the gate never saw', [LAUNCH], [settled(true), RAN], 1],
  ['a yes that is read after the result', [LAUNCH, ASKED], [RAN, settled(true)], 0],
  ['a no that is read after the result', [LAUNCH, ASKED], [RAN, settled(false)], 1],
  ["plain qwen's call from before the launch", [LAUNCH], [RAN], 0, 500],
]) {
  test(`the tripwire ${expected ? 'fires' : 'is silent'} on ${name}`, async (t) => {
    assert.equal(await trips(t, earlier, events, at), expected);
  });
}

test('the tripwire fires on a call that ran while nobody had answered its question', async (t) => {
  const ledger = new Ledger(scratchBridge(t));
  const reasons = [];
  new Tripwire(
    ledger,
    (reason) => reasons.push(reason),
    async () => {},
  );
  ledger.record([LAUNCH, ASKED, RAN]);
  assert.match(await until(() => reasons[0]), /a call of edit that the policy had not allowed/);
});
