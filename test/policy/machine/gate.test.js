import assert from 'node:assert/strict';
import { test } from 'node:test';
import { approvalsForCards, openQuestions, verdictEvents } from '../../../src/core/consent/asks.ts';
import { decideCall, withoutVerdict } from '../../../src/core/consent/decisions.ts';
import { advance, asked, rows, START, stateAfter } from '../../core/given.js';

const EDIT = { phase: 'tool_call', tool: 'edit', input: {} };
const CHECK = { ...EDIT, check_id: 'check', call_id: 'call' };
const judged = (verdict, by = 'policy') => ({ verdict, by, reason: 'why' });
const actions = (judgement, subject = EDIT) =>
  ['consent', 'run'].map((moment) => decideCall(moment, subject, judgement).action);

function stateAsking({ onServer }) {
  const state = stateAfter(START);
  return advance(state, [...verdictEvents(state, CHECK, judged('ask'), onServer), asked('request')]);
}

test("a policy's ALLOW is not consent, and a person's yes is", () => {
  assert.deepEqual(actions(judged('allow')), ['pass', 'pass']);
  assert.deepEqual(actions(judged('allow', 'web')), ['waive', 'pass']);
});

test('a denial comes before any prompt, and an ASK is the only question', () => {
  assert.deepEqual(actions(judged('deny')), ['deny', 'deny']);
  assert.deepEqual(actions(judged('ask')), ['waive', 'ask']);
});

test('a tool that is itself a question is never waived', () => {
  assert.equal(actions(judged('ask'), { ...EDIT, tool: 'exit_plan_mode' })[0], 'pass');
});

test('without a verdict a call is denied, or put to a person', () => {
  assert.deepEqual(
    ['enforce', 'ask'].map((mode) => withoutVerdict(mode, 'down').verdict),
    ['deny', 'ask'],
  );
});

test('an ASK and the request that qwen raises for it are one question with one card', () => {
  assert.deepEqual(rows(openQuestions(stateAsking({ onServer: true })), 'id', 'reason'), [['check', 'why']]);
  assert.equal(approvalsForCards(stateAsking({ onServer: true })).length, 0);
  assert.equal(approvalsForCards(stateAsking({ onServer: false })).length, 1);
});

test("the verdict that closes an ASK answers qwen's request", () => {
  const state = stateAsking({ onServer: true });
  advance(state, verdictEvents(state, CHECK, judged('deny', 'web'), true));
  assert.deepEqual(rows([state.approvals[0].answer], 'allowed', 'by'), [[false, 'web']]);
  assert.deepEqual(openQuestions(state), []);
});
