// Hooks, the server, people and qwen act in any order. The gate's promises must hold after all of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { settleApproval } from '../../../src/core/consent/approvals.ts';
import { endTurn } from '../../../src/core/turn/turns.ts';
import { gateRig, HOLD_MS } from './gate-rig.js';
import { asked, START } from '../../core/given.js';

const pick = (list, index) => list[index % list.length];
const someCheck = (rig, index) => pick(rig.all('evaluate'), index)?.id ?? 'none';

const ACTIONS = {
  hook(rig, { moment, caller, index }) {
    const agent_id = caller === 'main' || moment === 'prompt' ? undefined : caller;
    const callId = moment === 'consent' ? undefined : `call-${index}`;
    // A result shows that the call ran, which a person must have let it.
    if (moment === 'result')
      for (const open of rig.session.approvals) if (open.call_id === callId) rig.allowed.add(open.check_id);
    rig.hook(moment, { caller, agent_id, input: { file: index % 2 }, callId });
  },
  verdict(rig, { index, flag }) {
    const id = someCheck(rig, index);
    if (flag) rig.allowed.add(id);
    rig.hear({ type: 'verdict', id, verdict: flag ? 'allow' : 'deny' });
  },
  answer(rig, { index, flag }) {
    const id = someCheck(rig, index);
    if (flag) rig.allowed.add(id);
    rig.hear({ type: 'answer', id, answer: { allowed: flag, by: 'script' } });
  },
  card: (rig, { index }) => rig.hear({ type: 'card', id: someCheck(rig, index), reason: 'why' }),
  queued: (rig, { index }) => rig.hear({ type: 'queued', id: someCheck(rig, index) }),
  failure: (rig, { index, flag }) => rig.hear({ type: 'failure', id: someCheck(rig, index), cause: '', isFinal: flag }),
  request: (rig, { index }) =>
    rig.record({ ...asked(`request-${rig.session.seq}`), call_id: `call-${index}`, input: { file: index % 2 } }),
  terminal(rig, { index, flag }) {
    const approval = pick(rig.session.approvals, index);
    if (approval && flag) rig.allowed.add(approval.check_id);
    if (approval) rig.record(settleApproval(rig.session, approval, flag));
  },
  stop: (rig) => rig.record({ type: 'interrupt', by: 'web' }),
  nextTurn: (rig) => rig.record(...endTurn(rig.session), START),
  wait: (rig, { index }) => rig.wait(index * 7000),
};

const action = fc.record({
  name: fc.constantFrom('hook', 'hook', 'hook', 'verdict', 'card', ...Object.keys(ACTIONS)),
  moment: fc.constantFrom('consent', 'run', 'run', 'prompt', 'result'),
  caller: fc.constantFrom('main', 'main', 'agent', 'background'),
  index: fc.nat(5),
  flag: fc.boolean(),
});
const settings = fc.record({
  mode: fc.constantFrom('enforce', 'ask'),
  canHookAsk: fc.boolean(),
  firstHook: fc.constantFrom('consent', 'run'),
});

function holds(name, promise) {
  test(name, () => {
    const property = fc.property(settings, fc.array(action, { maxLength: 40, size: 'max' }), (given, actions) => {
      const rig = Object.assign(gateRig(given), { allowed: new Set() });
      for (const one of actions) ACTIONS[one.name](rig, one);
      rig.wait(HOLD_MS);
      promise(rig, actions);
    });
    fc.assert(property, { seed: 7, numRuns: 600 });
  });
}

const verdictsOf = (rig) => rig.journal.filter(({ type }) => type === 'policy_verdict');

holds('every hook gets one reply, before qwen would cut it off', (rig, actions) => {
  const replies = rig.all('reply');
  assert.equal(replies.length, actions.filter(({ name }) => name === 'hook').length);
  assert.equal(new Set(replies.map(({ hook }) => hook.id)).size, replies.length);
  for (const { hook, at } of replies) assert.ok(at - hook.request.startedAt <= HOLD_MS);
});

holds('each call that is let run has used up an ALLOW of its own, journaled before', (rig) => {
  const unused = [];
  for (const { type, events, hook, decision } of rig.effects) {
    if (type === 'record')
      unused.push(...events.filter(({ verdict, phase }) => verdict === 'allow' && phase === 'tool_call'));
    if (type !== 'reply' || hook.request.moment !== 'run' || decision.action !== 'pass') continue;
    const isItsOwn = ({ check_id }) => {
      const { subject } = rig.all('evaluate').find(({ id }) => id === check_id);
      return JSON.stringify(subject) === JSON.stringify(hook.request.subject);
    };
    assert.ok(unused.some(isItsOwn));
    unused.splice(unused.findIndex(isItsOwn), 1);
  }
});

holds("qwen's own prompt is waived only for a question or a person's yes", (rig) => {
  for (const { hook, decision } of rig.all('reply').filter(({ decision }) => decision.action === 'waive')) {
    const isPersonal = ({ verdict, by, tool }) =>
      tool === hook.request.subject.tool && (verdict === 'ask' || by !== 'policy');
    assert.ok(verdictsOf(rig).some(isPersonal), decision.action);
  }
});

holds('a check has one final verdict, and nothing follows it', (rig) => {
  const closed = new Set();
  for (const { check_id, verdict } of verdictsOf(rig)) {
    assert.ok(!closed.has(check_id));
    if (verdict !== 'ask') closed.add(check_id);
  }
});

holds("the session's end leaves no check and no question", (rig) => {
  rig.record({ type: 'session_end', reason: 'quit', message: '' });
  assert.deepEqual([rig.gate.checks, rig.session.asks], [[], []]);
});

holds('a call is allowed only by the server or a person', (rig) => {
  for (const { check_id, verdict, phase } of verdictsOf(rig))
    if (verdict === 'allow' && phase === 'tool_call') assert.ok(rig.allowed.has(check_id));
});

holds('the tripwire hears of every call that goes on, and takes none that is only asked about for cleared', (rig) => {
  const replies = rig.all('reply').filter(({ hook }) => hook.request.moment === 'run');
  for (const [type, action] of [
    ['call_cleared', 'pass'],
    ['call_asked', 'ask'],
  ])
    assert.deepEqual(
      rig.journal.filter((event) => event.type === type).map(({ call_id }) => call_id),
      replies.filter(({ decision }) => decision.action === action).map(({ hook }) => hook.request.callId),
    );
});
