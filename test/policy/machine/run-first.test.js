// The gate's machine for a qwen whose PreToolUse hook comes before its PermissionRequest hook, and for changed calls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gateRig, HOLD_MS } from './gate-rig.js';
import { asked } from '../../core/given.js';

const CALL = { callId: 'call', input: { file: 'a' } };
const CONSENT = { input: CALL.input };
const COVER = { kind: 'tool', tool: 'edit' };

function judged(news, { call = CALL, ...settings } = {}) {
  const rig = gateRig({ firstHook: 'run', ...settings });
  const id = rig.hook('run', call);
  rig.hear({ id, ...news });
  return Object.assign(rig, { id });
}
const ALLOW = { type: 'verdict', verdict: 'allow' };
const CARD = { type: 'card', reason: 'why' };
const grant = (rig) => rig.record({ type: 'grant_added', grant_id: 'grant', covers: COVER, by: 'web' });

test("an allowed call is evaluated once, and keeps qwen's own prompt", () => {
  const rig = judged(ALLOW);
  assert.deepEqual(rig.replyTo(rig.hook('consent', CONSENT)), { action: 'pass' });
  assert.equal(rig.all('evaluate').length, 1);
});

test("a grant waives qwen's prompt under the call's id, and never a policy's question", () => {
  const [allowed, asking] = [judged(ALLOW), judged(CARD)];
  const replies = [allowed, asking].map(
    (rig) => (grant(rig), rig.replyTo(rig.hook('consent', { ...CONSENT, cover: COVER }))),
  );
  assert.deepEqual(replies, [{ action: 'waive' }, { action: 'pass' }]);
  assert.equal(allowed.journal.find(({ type }) => type === 'grant_used').call_id, 'call');
});

test('a yes that a held hook waited for is the consent too, for that call alone', () => {
  const rig = judged(CARD, { canHookAsk: false });
  rig.hear({ type: 'answer', id: rig.id, answer: { allowed: true, by: 'web' } });
  assert.deepEqual(rig.replyTo(rig.hook('consent', CONSENT)), { action: 'waive' });
  assert.equal(rig.replyTo(rig.hook('consent', CONSENT)), undefined);
});

test("a sub-agent's dialog is journaled once, with its call's id and the policy's question", () => {
  const agent = { caller: 'agent', agent_id: 'agent' };
  const rig = judged(CARD, { call: { ...CALL, ...agent } });
  rig.hook('consent', { ...CONSENT, ...agent });
  assert.deepEqual(
    rig.session.approvals.map(({ call_id, check_id }) => [call_id, check_id]),
    [['call', rig.id]],
  );
});

test('an input that `run` has not seen is judged, and its question is held since qwen would not put it', () => {
  const rig = judged(ALLOW);
  const id = rig.hook('consent', { input: { file: 'b' }, isRewritten: true });
  rig.hear({ id, ...CARD });
  rig.wait(HOLD_MS);
  assert.equal(rig.replyTo(id).action, 'deny');
});

test('a rewritten call has its own verdict, and the question on the original is withdrawn', () => {
  const rig = judged(CARD);
  const id = rig.hook('run', { callId: 'call', input: { file: 'b' }, isRewritten: true });
  rig.hear({ type: 'verdict', id, verdict: 'deny', reason: 'No.' });
  assert.deepEqual(rig.verdicts(), ['ask by policy', 'deny by qwen', 'deny by policy']);
  assert.equal(rig.replyTo(id).action, 'deny');
});

test("a question ends when another hook refuses its call, and stays while qwen's dialog is open", () => {
  const result = { type: 'tool_result', call_id: 'call', tool: 'edit', status: 'error', output: '' };
  const [refused, raised] = [judged(CARD), judged(CARD)];
  raised.record({ ...asked('request'), call_id: 'call' });
  for (const rig of [refused, raised]) rig.record(result);
  assert.deepEqual([refused.session.asks.length, raised.session.asks.length], [0, 1]);
});
