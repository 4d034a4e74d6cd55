// Runs: more on built-in, release on built-in with main, release on omnigent. It mostly waits.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { calls, tool } from '../../support/model.js';
import { DENY_REASON, MARKS, RULES } from '../../support/policies.js';
import { startOwnServer } from '../../support/servers.js';
import { gate, until } from '../../support/wait.js';
import { writeFile } from '../../support/world.js';
import { governedSessions, isEvaluation, PAST_THE_LIMIT } from '../long/policy-session.js';
import { SECRET } from './ways.js';

// The rules file that is broken here must be no other test's.
const sessions = governedSessions(startOwnServer);
after(() => sessions.close());

const statusLine = ({ tui }) => tui.format('#{@absence}#{@state}');
const hasSeen = ({ model }, words) => model.bodies.some((body) => body.includes(words));

function failVerdicts({ proxy }, fault) {
  proxy.fault = fault && ((request) => isEvaluation(request) && !request.body.includes('TOOL_CALL') && fault);
  proxy.cut();
}

async function awaitWait(session, why) {
  await until(() => why.test(session.peek().waiting_on), PAST_THE_LIMIT);
  await until(async () => why.test(await statusLine(session)));
  assert.equal(session.peek().status, 'running');
}

/** Resolves once the model has its prompt, with a function that lets it read a file which holds `text`. */
async function aboutToRead(session, text) {
  const held = gate();
  const file_path = writeFile(session.pathOf(`${session.model.bodies.length}.txt`), text);
  const word = session.model.script({ say: [held], ...calls(tool('read_file', { file_path })) });
  await session.tui.submit(word);
  await until(() => session.model.asked(word).length > 0);
  return { word, read: held.open };
}

test('under enforce, nothing goes to the model without a verdict', async (t) => {
  // qwen's own limit on a request is shorter than any of these waits.
  const settings = { model: { generationConfig: { timeout: 1500, maxRetries: 0 } } };
  const session = await sessions.start({ args: ['--yolo'], settings });
  const { model, tui, proxy } = session;

  for (const [fault, why] of [
    ['reset', /cannot be checked/],
    ['hang', /has not answered/],
  ]) {
    await t.test(`a prompt waits, says why, and goes on by itself: ${fault}`, async () => {
      failVerdicts(session, fault);
      const word = model.script({ say: 'Here.' });
      await tui.submit(word);
      await awaitWait(session, why);
      assert.ok(!hasSeen(session, word));
      failVerdicts(session, undefined);
      const events = await session.turnOver(word);
      assert.deepEqual([events.at(-1).outcome, model.asked(word).length], ['completed', 1]);
      assert.deepEqual(
        events.filter(({ type }) => type === 'model_error'),
        [],
      );
    });
  }

  await t.test('a result waits, and is then withheld', async () => {
    const { word, read } = await aboutToRead(session, `${MARKS.denyResult} ${SECRET}`);
    failVerdicts(session, 'html');
    read();
    await awaitWait(session, /cannot be checked/);
    failVerdicts(session, undefined);
    assert.ok((await session.resultOf(word)).includes(DENY_REASON));
    await session.turnOver(word);
    assert.ok(!hasSeen(session, SECRET));
  });

  await t.test('Escape ends the wait, and the prompt is still judged when it comes up again', async () => {
    failVerdicts(session, 'reset');
    await tui.submit(`${MARKS.denyPrompt} ${SECRET}`);
    await awaitWait(session, /cannot be checked/);
    await tui.press('Escape');
    await until(() => session.peek().status === 'idle');
    failVerdicts(session, undefined);
    await tui.press('C-u');
    await tui.submit('and now');
    await session.turnOver('and now');
    assert.ok(!hasSeen(session, SECRET));
  });

  await t.test('a request waits for a daemon that is away', async () => {
    const { word, read } = await aboutToRead(session, `${MARKS.denyResult} ${SECRET}`);
    failVerdicts(session, 'reset');
    read();
    await awaitWait(session, /cannot be checked/);
    const { daemon_pid } = session.peek();
    const supervisor = await session.supervisorPid();
    process.kill(supervisor, 'SIGSTOP');
    process.kill(daemon_pid, 'SIGKILL');
    await until(async () => /waits for omni-qwen's daemon/.test(await statusLine(session)));
    failVerdicts(session, undefined);
    process.kill(supervisor, 'SIGCONT');
    assert.ok((await session.resultOf(word)).includes(DENY_REASON));
    await session.turnOver(word);
    await until(async () => !/waits for/.test(await statusLine(session)));
    assert.ok(!hasSeen(session, SECRET));
  });

  const skip = proxy.kind !== 'built-in' && 'Only the built-in server has a rules file.';
  await t.test('a prompt waits until a broken rules file is mended', { skip }, async () => {
    writeFile(proxy.rules, '- acton: deny\n');
    await tui.submit(`mended ${MARKS.denyPrompt} ${SECRET}`);
    await awaitWait(session, /checked: \S*policies\.yaml:1: acton/);
    writeFile(proxy.rules, RULES);
    await session.turnOver('mended');
    assert.ok(!hasSeen(session, SECRET));
    assert.ok((await session.web.lines('mended')).includes('notice: policy_denied'));
  });
});

test('under ask, the person decides', async (t) => {
  const session = await sessions.start({ args: ['--policy', 'ask', '--yolo'] });
  const { model } = session;
  const awaitQuestion = () =>
    until(async () => /send unchecked\? F8 allows, F9 declines/.test(await statusLine(session)));
  // Only a client's keys reach tmux's bindings.
  const terminal = await session.attach();

  await t.test('a no to the first request sends nothing at all', async () => {
    failVerdicts(session, 'reset');
    await terminal.submit(`first ${SECRET}`);
    await awaitQuestion();
    assert.equal(session.peek().status, 'needs_input');
    await terminal.press('F9');
    assert.equal((await session.turnOver('first')).at(-1).outcome, 'failed');
    assert.deepEqual(model.bodies, []);
  });

  await t.test('a yes at the terminal sends a prompt', async () => {
    const word = model.script({ say: 'Here.' });
    await terminal.submit(word);
    await awaitQuestion();
    await terminal.press('F8');
    assert.equal((await session.turnOver(word)).at(-1).outcome, 'completed');
    assert.ok(!hasSeen(session, SECRET));
    assert.ok((await session.web.lines(word)).includes('notice: sent_unchecked'));
    failVerdicts(session, undefined);
  });

  await t.test('a no on the web withholds a result, and the turn goes on', async () => {
    const { word, read } = await aboutToRead(session, SECRET);
    failVerdicts(session, '500');
    read();
    const [card] = await session.web.awaitCards();
    assert.ok(card.content_preview.includes(SECRET));
    await session.web.answer(card, 'cancel');
    assert.match(await session.resultOf(word), /Declined by the user/);
    await session.turnOver(word);
    assert.ok(!hasSeen(session, SECRET));
  });

  await t.test('the question goes away when the server is back', async () => {
    const word = model.script({ say: 'Here.' });
    await terminal.submit(word);
    await awaitQuestion();
    failVerdicts(session, undefined);
    await session.turnOver(word);
    await session.web.awaitCards(0);
    assert.deepEqual(session.peek().pending_approvals, []);
  });
});
