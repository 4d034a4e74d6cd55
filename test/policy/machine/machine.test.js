import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gateRig, HOLD_MS, VERDICT_MS } from './gate-rig.js';
import { asked, rows } from '../../core/given.js';

const AGENT = { caller: 'agent', agent_id: 'helper', callId: 'call' };
const allow = (id) => ({ type: 'verdict', id, verdict: 'allow' });
const card = (id) => ({ type: 'card', id, reason: 'why' });

test('a call is evaluated at its first hook, and its second uses that verdict', () => {
  const rig = gateRig();
  const consent = rig.hook('consent');
  assert.equal(rig.replyTo(consent), undefined);
  rig.hear(allow(consent));
  const run = rig.hook('run');
  assert.deepEqual([rig.replyTo(consent).action, rig.replyTo(run).action], ['pass', 'pass']);
  assert.equal(rig.all('evaluate').length, 1);
  assert.deepEqual(rig.gate.checks, []);
});

test('identical parallel calls each get a verdict of their own', () => {
  const rig = gateRig();
  const [first, second] = [rig.hook('run'), rig.hook('run')];
  rig.hear({ type: 'verdict', id: second, verdict: 'deny', reason: 'Only once.' });
  rig.hear(allow(first));
  assert.deepEqual([rig.replyTo(first).action, rig.replyTo(second).action], ['pass', 'deny']);
});

test("a declined call's verdict does not serve the next", () => {
  const rig = gateRig();
  rig.hear(allow(rig.hook('consent')));
  rig.record(asked('request'), { ...asked('request'), type: 'approval_settled', allowed: false, by: 'terminal' });
  assert.equal(rig.replyTo(rig.hook('run')), undefined);
  assert.equal(rig.all('evaluate').length, 2);
});

for (const [mode, action] of [
  ['enforce', 'deny'],
  ['ask', 'ask'],
]) {
  test(`with no verdict in time, ${mode} decides and names the last failure`, () => {
    const rig = gateRig({ mode });
    const id = rig.hook('run');
    rig.hear({ type: 'failure', id, cause: 'It is down.', isFinal: false });
    rig.wait(VERDICT_MS - 1);
    assert.equal(rig.replyTo(id), undefined);
    rig.wait(1);
    assert.equal(rig.replyTo(id).action, action);
    assert.match(rig.replyTo(id).reason, /It is down/);
  });
}

test('a prompt and a result pass at the first failure', () => {
  const rig = gateRig();
  for (const id of [rig.hook('prompt'), rig.hook('result')]) {
    rig.hear({ type: 'failure', id, cause: 'down', isFinal: false });
    assert.equal(rig.replyTo(id).action, 'pass');
  }
});

test("an answer that comes before qwen's request is passed on to it", () => {
  const rig = gateRig();
  const id = rig.hook('run', { callId: 'call' });
  rig.hear(card(id));
  assert.equal(rig.replyTo(id).action, 'ask');
  rig.hear(allow(id));
  rig.record(asked('request'));
  assert.deepEqual(rows([rig.session.approvals[0].answer], 'allowed', 'by'), [[true, 'web']]);
});

test("the first answer counts, and closes the server's card", () => {
  const rig = gateRig();
  const id = rig.hook('run', { callId: 'call' });
  rig.hear(card(id));
  rig.record(asked('request'));
  rig.hear({ type: 'answer', id, answer: { allowed: false, by: 'script' } });
  rig.hear(allow(id));
  assert.deepEqual(rig.verdicts(), ['ask by policy', 'deny by script']);
  assert.deepEqual(rows(rig.all('resolve'), 'id', 'allowed'), [[id, false]]);
  assert.equal(rig.session.approvals[0].answer.allowed, false);
});

test('an ALLOW does not answer a question that the server never put', () => {
  const rig = gateRig();
  const id = rig.hook('consent');
  rig.hear({ type: 'queued', id });
  rig.hear(allow(id));
  assert.deepEqual([rig.replyTo(id).action, rig.replyTo(rig.hook('run')).action], ['waive', 'ask']);
  assert.deepEqual(rows(rig.session.asks, 'on_server'), [[false]]);
});

test("a foreground sub-agent's question becomes its dialog at once", () => {
  const rig = gateRig();
  const id = rig.hook('run', AGENT);
  rig.hear(card(id));
  assert.deepEqual(rig.replyTo(id), { action: 'ask', reason: 'Policy: why' });
  assert.deepEqual(rows(rig.session.approvals, 'agent_id', 'check_id'), [['helper', id]]);
});

test('where a hook cannot ask, it waits for the answer and then has no opinion', () => {
  const rig = gateRig({ canHookAsk: false });
  const id = rig.hook('run');
  rig.hear(card(id));
  assert.equal(rig.replyTo(id), undefined);
  rig.hear(allow(id));
  assert.equal(rig.replyTo(id).action, 'pass');
});

test("a turn's end that is journaled late leaves the next turn's calls alone", () => {
  const rig = gateRig();
  rig.wait(5000);
  const id = rig.hook('run');
  rig.recordAt(1000, { type: 'turn_end', outcome: 'completed' });
  rig.hear(allow(id));
  assert.equal(rig.replyTo(id).action, 'pass');
});

test("a background agent's question outlives the turn, and is denied when nobody answers", () => {
  const rig = gateRig();
  const id = rig.hook('run', { ...AGENT, caller: 'background' });
  rig.hear(card(id));
  rig.record({ type: 'turn_end', outcome: 'completed' });
  assert.equal(rig.replyTo(id), undefined);
  rig.wait(HOLD_MS);
  assert.match(rig.replyTo(id).reason, /Nobody answered its question within 45 s/);
  assert.deepEqual(rig.session.asks, []);
});

test('after a Stop no call starts, until the next prompt', () => {
  const rig = gateRig({ mode: 'off' });
  rig.record({ type: 'interrupt', by: 'web' });
  assert.equal(rig.replyTo(rig.hook('run')).action, 'deny');
  rig.hook('prompt');
  assert.equal(rig.replyTo(rig.hook('run')).action, 'pass');
});

test('a web message is not judged again, and a denied prompt ends its turn', () => {
  const rig = gateRig();
  rig.record({ type: 'user_message', text: 'hello', origin: 'web' });
  assert.equal(rig.replyTo(rig.hook('prompt', { turnAt: rig.session.turn.at })).action, 'pass');
  assert.deepEqual(rig.all('evaluate'), []);
  rig.hear({ type: 'verdict', id: rig.hook('prompt'), verdict: 'deny', reason: 'no' });
  assert.equal(rig.session.turn.ending.outcome, 'denied');
});

test('a restarted gate goes on with an open question under its id', () => {
  const first = gateRig();
  const id = first.hook('run', { callId: 'call' });
  first.hear(card(id));
  first.record(asked('request'));
  const rig = gateRig({ session: first.session });
  assert.deepEqual(rows(rig.all('evaluate'), 'id'), [[id]]);
  rig.hear(allow(id));
  assert.deepEqual(rig.verdicts(), ['allow by web']);
  assert.equal(rig.session.approvals[0].answer.allowed, true);
});

test('a prompt or a result with no verdict passes its hook as unjudged, and no allow is journaled', () => {
  for (const moment of ['prompt', 'result']) {
    const rig = gateRig();
    const [failed, slow] = ['a', 'b'].map((text) => rig.hook(moment, { input: { text }, result: text }));
    rig.hear({ type: 'failure', id: failed, cause: 'down', isFinal: false });
    rig.wait(VERDICT_MS);
    for (const id of [failed, slow]) assert.deepEqual(rig.replyTo(id), { action: 'pass', isUnjudged: true });
    assert.deepEqual([rig.verdicts(), rig.gate.checks], [[], []]);
  }
});

test('a prompt on which no hook waits outlasts a failure', () => {
  const rig = gateRig();
  const id = rig.hook('prompt', { input: { text: 'a' }, isAhead: true, caller: 'background' });
  rig.hear({ type: 'failure', id, cause: 'broken rules', isFinal: true });
  assert.equal(rig.replyTo(id), undefined);
  rig.hear({ type: 'verdict', id, verdict: 'deny', reason: 'No.' });
  assert.equal(rig.replyTo(id).action, 'deny');
});

test("our own question is put whatever the mode, and the policy's denial comes first", () => {
  const replyIn = (mode, verdict) => {
    const rig = gateRig({ mode });
    const id = rig.hook('run', { callId: 'call', question: 'Sure?' });
    if (verdict) rig.hear({ type: 'verdict', id, verdict });
    return rig.replyTo(id).action;
  };
  assert.deepEqual([replyIn('off'), replyIn('enforce', 'allow'), replyIn('enforce', 'deny')], ['ask', 'ask', 'deny']);
});
