import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { calls } from '../../support/model.js';
import { MARKS } from '../../support/policies.js';
import { gate, until } from '../../support/wait.js';
import { append, governedSessions, isEvaluation, PAST_THE_LIMIT } from './policy-session.js';

const UNCHECKED = /The policy could not be checked/;
const DIALOG = /The policy could not be checked[^]*1\. Yes/;

const sessions = governedSessions();
after(() => sessions.close());

function breakServer({ proxy }, fault) {
  proxy.fault = () => fault;
  proxy.cut();
}

async function mendServer({ proxy, turnOver }, word) {
  proxy.fault = undefined;
  proxy.cut();
  await turnOver(word);
}

/** The supervisor goes first, or it would bring the daemon back. */
async function killDaemonForGood(session) {
  for (const pid of [await session.supervisorPid(), session.peek().daemon_pid]) process.kill(pid, 'SIGKILL');
}

/** Types a prompt, since the web may be out of reach, and returns its word. */
async function promptFor({ model, tui }, call) {
  const word = model.script(calls(call));
  await tui.submit(word);
  return word;
}

/** Lets the model get its prompt, and has it make the call only after `cause`. */
async function callAfter({ model, tui }, call, cause) {
  const caused = gate();
  const word = model.script({ say: [caused], calls: [call] });
  await tui.submit(word);
  await until(() => model.asked(word).length > 0);
  await cause();
  caused.open();
  return word;
}

async function assertDenied(session, name, cause) {
  const denials = async () => (await session.tui.screen()).split(name).slice(1).join();
  const word = await callAfter(session, append(name), cause);
  await until(async () => UNCHECKED.test(await denials()), PAST_THE_LIMIT);
  assert.equal(session.runsOf(name), 0);
  return word;
}

async function assertDeniedWhile(session, fault) {
  const word = await assertDenied(session, `call-${fault}`, () => breakServer(session, fault));
  await mendServer(session, word);
  assert.match(await session.resultOf(word), UNCHECKED);
  assert.equal(session.runsOf(`call-${fault}`), 0);
  assert.ok((await session.web.lines(word)).includes('notice: policy_denied'));
}

const awaitDialog = ({ tui }) => until(async () => DIALOG.test(await tui.screen()), PAST_THE_LIMIT);

describe('with no verdict to be had', { concurrency: 2 }, () => {
  test('in yolo mode', { concurrency: false }, async (t) => {
    const session = await sessions.start({ args: ['--yolo'], limits: { verdict: 3 } });
    await t.test('a call is denied while the server is down', () => assertDeniedWhile(session, 'reset'));
    await t.test('a call is denied while the server hangs', () => assertDeniedWhile(session, 'hang'));
    await t.test('a call is denied once the daemon is dead for good', async () => {
      await assertDenied(session, 'no-daemon', () => killDaemonForGood(session));
    });
  });

  test('in the default mode', { concurrency: false }, async (t) => {
    // Some calls here do get a verdict, which must come in time on a busy machine.
    const session = await sessions.start({ limits: { verdict: 10 } });
    await t.test('a call is denied while the server sends HTML, and nobody is asked', async () => {
      await assertDeniedWhile(session, 'html');
      assert.deepEqual(session.journal('approval_asked'), []);
    });
    await t.test('a call is denied once the daemon is dead for good', async () => {
      await assertDenied(session, 'no-daemon', () => killDaemonForGood(session));
    });
  });

  test('with --policy ask', { concurrency: false }, async (t) => {
    const session = await sessions.start({ args: ['--policy', 'ask', '--yolo'], limits: { verdict: 3 } });
    await t.test('the web is asked while evaluation fails', async () => {
      session.proxy.fault = (request) => isEvaluation(request) && request.body.includes('PHASE_TOOL_CALL') && '500';
      const word = await promptFor(session, append('failing'));
      await awaitDialog(session);
      const [card] = await session.web.awaitCards();
      assert.equal(session.runsOf('failing'), 0);
      await session.web.answer(card, 'accept');
      await session.turnOver(word);
      assert.equal(session.runsOf('failing'), 1);
    });
    await t.test('the terminal is asked while the server is down', async () => {
      const word = await callAfter(session, append('down'), () => breakServer(session, 'reset'));
      await awaitDialog(session);
      await session.tui.press('Escape');
      await mendServer(session, word);
      assert.equal(session.runsOf('down'), 0);
      await session.web.awaitCards(0);
    });
    await t.test('the terminal is asked once the daemon is dead for good', async () => {
      await callAfter(session, append('no-daemon'), () => killDaemonForGood(session));
      await awaitDialog(session);
      assert.equal(session.runsOf('no-daemon'), 0);
      await session.tui.press('1');
      await until(() => session.runsOf('no-daemon') === 1);
    });
  });

  test('a server that comes back in time decides the call', async () => {
    const session = await sessions.start({ args: ['--yolo'] });
    for (const fault of ['reset', 'html', '502', '429']) {
      for (const [name, runs] of [
        [`${fault}-plain`, 1],
        [`${fault}-${MARKS.deny}`, 0],
      ]) {
        const word = await callAfter(session, append(name), () => breakServer(session, fault));
        await until(() => session.evaluationsOf(name).length >= 2);
        assert.equal(session.runsOf(name), 0);
        session.proxy.fault = undefined;
        assert.doesNotMatch(await session.resultOf(word), UNCHECKED);
        await session.turnOver(word);
        assert.equal(session.runsOf(name), runs, name);
      }
    }
  });

  test('--policy off never checks, and needs no daemon', async () => {
    const session = await sessions.start({ args: ['--policy', 'off', '--yolo'] });
    await session.turnOver(await promptFor(session, append(MARKS.deny)));
    assert.equal(session.runsOf(MARKS.deny), 1);
    await killDaemonForGood(session);
    await session.resultOf(await promptFor(session, append(MARKS.deny)));
    assert.equal(session.runsOf(MARKS.deny), 2);
    assert.deepEqual(session.proxy.requests.filter(isEvaluation), []);
  });
});
